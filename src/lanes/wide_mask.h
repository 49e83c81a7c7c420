/* Masks for instruction sets that have no mask registers: all ones or all zeros in each lane. */
#ifndef TURBID_LANES_WIDE_MASK_H
#define TURBID_LANES_WIDE_MASK_H

typedef vint vmask;

INLINE vmask less(vfloat a, vfloat b) { return a < b; }
INLINE vmask at_most(vfloat a, vfloat b) { return a <= b; }
INLINE vmask less_uint(vuint a, vuint b) { return a < b; }
INLINE vmask equal(vuint a, vuint b) { return a == b; }
INLINE vmask both(vmask a, vmask b) { return a & b; }
INLINE vmask either(vmask a, vmask b) { return a | b; }
INLINE vmask except(vmask a, vmask b) { return a & ~b; }
INLINE vuint decrement(vmask mask, vuint a) { return a + (vuint)mask; }

#endif
