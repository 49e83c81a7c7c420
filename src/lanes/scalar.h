/* One lane: plain C, for any processor and for a GPU thread. */
#ifndef TURBID_LANES_SCALAR_H
#define TURBID_LANES_SCALAR_H

#include <math.h>

enum { LANES = 1 };
typedef float vfloat;
typedef int32_t vint;
typedef uint32_t vuint;
typedef bool vmask;

INLINE vfloat vf(float a) { return a; }
INLINE vuint vu(uint32_t a) { return a; }
INLINE vuint bits_of(vfloat a) {
    vuint bits;
    memcpy(&bits, &a, sizeof bits);
    return bits;
}
INLINE vfloat from_bits(vuint bits) {
    vfloat a;
    memcpy(&a, &bits, sizeof a);
    return a;
}
INLINE vfloat to_float(vint a) { return (vfloat)a; }
/* For a from 0 up to 2^31. */
INLINE vuint truncated(vfloat a) { return (vuint)a; }
/* Rounds down. Where that is negative or 2^31 and more, the result is some value from 2^31 - 1 up. */
INLINE vuint floor_index(vfloat a) { return a >= 0 && a < 0x1p31f ? (vuint)a : UINT32_MAX; }

INLINE vfloat mul_add(vfloat a, vfloat b, vfloat c) { return fmaf(a, b, c); }
INLINE vfloat square_root(vfloat a) { return sqrtf(a); }
/* Both give `b` if either is NaN. */
INLINE vfloat minimum(vfloat a, vfloat b) { return a < b ? a : b; }
INLINE vfloat maximum(vfloat a, vfloat b) { return a > b ? a : b; }

INLINE vuint minimum_uint(vuint a, vuint b) { return a < b ? a : b; }

/* The 32-bit word at an index that has a sign. */
INLINE vuint gather(const void *words, vuint index) { return ((const uint32_t *)words)[(int32_t)index]; }
/* Three bytes past it must be readable. */
INLINE vuint gather_byte(const uint8_t *bytes, vuint index) { return bytes[(int32_t)index]; }
/* Two bytes past it must be readable. */
INLINE vuint gather_half(const uint16_t *halves, vuint index) { return halves[(int32_t)index]; }
/* The four floats from 4 `index` on. They are aligned to 16 bytes. */
INLINE void gather_quad(const float *quads, vuint index, vfloat parts[4]) {
    memcpy(parts, __builtin_assume_aligned(quads + 4 * (size_t)index, 16), 4 * sizeof *parts);
}
INLINE vfloat from_small_table(const float *table, vuint index) { return table[index]; }

INLINE vmask less(vfloat a, vfloat b) { return a < b; }
INLINE vmask at_most(vfloat a, vfloat b) { return a <= b; }
INLINE vmask less_uint(vuint a, vuint b) { return a < b; }
INLINE vmask equal(vuint a, vuint b) { return a == b; }
INLINE vmask both(vmask a, vmask b) { return a && b; }
INLINE vmask either(vmask a, vmask b) { return a || b; }
INLINE vmask except(vmask a, vmask b) { return a && !b; }
INLINE uint32_t mask_bits(vmask mask) { return mask; }
INLINE vmask mask_from_bits(uint32_t bits) { return bits != 0; }

INLINE vfloat select_float(vmask mask, vfloat yes, vfloat no) { return mask ? yes : no; }
INLINE vuint select_uint(vmask mask, vuint yes, vuint no) { return mask ? yes : no; }
/* Subtracts 1 in the chosen lanes. */
INLINE vuint decrement(vmask mask, vuint a) { return a - mask; }
/* Stores the chosen lanes side by side; may write LANES words in all. */
INLINE void pack_lanes(uint32_t *to, vmask mask, vuint a) { *to = mask ? a : 0; }
/* Gives the chosen lanes of `a` the words at `from`, in order; may read LANES words in all. */
INLINE vuint refill_lanes(vuint a, vmask mask, const uint32_t *from) { return mask ? *from : a; }

#endif
