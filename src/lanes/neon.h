#ifndef TURBID_LANES_NEON_H
#define TURBID_LANES_NEON_H

#include <arm_neon.h>

enum { LANES = 4 };
#include "lanes/vector.h"
#include "lanes/wide_mask.h"

INLINE vuint floor_index(vfloat a) { return (vuint)vcvtmq_s32_f32(a); }
INLINE vfloat mul_add(vfloat a, vfloat b, vfloat c) { return vfmaq_f32(c, a, b); }
INLINE vfloat square_root(vfloat a) { return vsqrtq_f32(a); }
INLINE vuint minimum_uint(vuint a, vuint b) { return vminq_u32(a, b); }

INLINE vuint gather(const void *words, vuint index) {
    const uint32_t *from = words;
    const vint at = (vint)index;
    return (vuint){from[at[0]], from[at[1]], from[at[2]], from[at[3]]};
}
INLINE vuint gather_byte(const uint8_t *bytes, vuint index) {
    const vint at = (vint)index;
    return (vuint){bytes[at[0]], bytes[at[1]], bytes[at[2]], bytes[at[3]]};
}
INLINE vuint gather_half(const uint16_t *halves, vuint index) {
    const vint at = (vint)index;
    return (vuint){halves[at[0]], halves[at[1]], halves[at[2]], halves[at[3]]};
}
INLINE void gather_quad(const float *quads, vuint index, vfloat parts[4]) {
    float rows[4 * LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        memcpy(rows + 4 * lane, quads + 4 * (size_t)index[lane], 4 * sizeof *rows);
    const float32x4x4_t columns = vld4q_f32(rows);
    for (size_t i = 0; i < 4; i++) parts[i] = columns.val[i];
}
INLINE vfloat from_small_table(const float *table, vuint index) { return from_bits(gather(table, index)); }

INLINE uint32_t mask_bits(vmask mask) { return vaddvq_u32((vuint)mask & (vuint){1, 2, 4, 8}); }
INLINE vmask mask_from_bits(uint32_t bits) { return (vu(bits) & (vuint){1, 2, 4, 8}) != 0; }
INLINE vfloat select_float(vmask mask, vfloat yes, vfloat no) { return vbslq_f32((vuint)mask, yes, no); }
INLINE vuint select_uint(vmask mask, vuint yes, vuint no) { return vbslq_u32((vuint)mask, yes, no); }
/* NEON's own minimum and maximum treat NaN and zeros' signs otherwise. */
INLINE vfloat minimum(vfloat a, vfloat b) { return select_float(less(a, b), a, b); }
INLINE vfloat maximum(vfloat a, vfloat b) { return select_float(less(b, a), a, b); }

INLINE void pack_lanes(uint32_t *to, vmask mask, vuint a) {
    for (int32_t lane = 0; lane < LANES; lane++) {
        *to = a[lane];
        to += mask[lane] & 1;
    }
}
INLINE vuint refill_lanes(vuint a, vmask mask, const uint32_t *from) {
    vuint words = a;
    for (int32_t lane = 0; lane < LANES; lane++) {
        words[lane] = *from;
        from += mask[lane] & 1;
    }
    return select_uint(mask, words, a);
}

#endif
