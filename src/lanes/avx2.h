#ifndef TURBID_LANES_AVX2_H
#define TURBID_LANES_AVX2_H

#include <immintrin.h>

enum { LANES = 8 };
#include "lanes/vector.h"
#include "lanes/wide_mask.h"

INLINE vuint floor_index(vfloat a) { return (vuint)_mm256_cvttps_epi32(_mm256_floor_ps(a)); }
INLINE vfloat mul_add(vfloat a, vfloat b, vfloat c) { return _mm256_fmadd_ps(a, b, c); }
INLINE vfloat square_root(vfloat a) { return _mm256_sqrt_ps(a); }
INLINE vfloat minimum(vfloat a, vfloat b) { return _mm256_min_ps(a, b); }
INLINE vfloat maximum(vfloat a, vfloat b) { return _mm256_max_ps(a, b); }
INLINE vuint minimum_uint(vuint a, vuint b) { return (vuint)_mm256_min_epu32((__m256i)a, (__m256i)b); }

INLINE vuint gather(const void *words, vuint index) {
    return (vuint)_mm256_i32gather_epi32(words, (__m256i)index, 4);
}
INLINE vuint gather_byte(const uint8_t *bytes, vuint index) {
    return (vuint)_mm256_i32gather_epi32((const void *)bytes, (__m256i)index, 1) & 0xff;
}
INLINE vuint gather_half(const uint16_t *halves, vuint index) {
    return (vuint)_mm256_i32gather_epi32((const void *)halves, (__m256i)index, 2) & 0xffff;
}
/* Loads and a transposition are several times quicker than four gathers. */
INLINE void gather_quad(const float *quads, vuint index, vfloat parts[4]) {
    vfloat rows[4];
    UNROLL(4) for (int32_t i = 0; i < 4; i++) {
        rows[i] = _mm256_loadu2_m128(quads + 4 * (size_t)index[i + 4], quads + 4 * (size_t)index[i]);
    }
    const vfloat low[2] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])},
                 high[2] = {_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
    parts[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
    parts[1] = _mm256_shuffle_ps(low[0], low[1], 0xee);
    parts[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
    parts[3] = _mm256_shuffle_ps(high[0], high[1], 0xee);
}
INLINE vfloat from_small_table(const float *table, vuint index) {
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(_mm256_loadu_ps(table), (__m256i)index),
                            _mm256_permutevar8x32_ps(_mm256_loadu_ps(table + 8), (__m256i)index),
                            (vfloat)(index << 28));
}

INLINE uint32_t mask_bits(vmask mask) { return (uint32_t)_mm256_movemask_ps((vfloat)mask); }
INLINE vmask mask_from_bits(uint32_t bits) { return (vu(bits) & (vuint){1, 2, 4, 8, 16, 32, 64, 128}) != 0; }
INLINE vfloat select_float(vmask mask, vfloat yes, vfloat no) {
    return _mm256_blendv_ps(no, yes, (vfloat)mask);
}
INLINE vuint select_uint(vmask mask, vuint yes, vuint no) {
    return (vuint)select_float(mask, (vfloat)yes, (vfloat)no);
}

/* Tables of the permutation for each mask, a source lane in each four bits. */
#define CHOSEN_BEFORE(mask, lane) ((uint32_t)__builtin_popcount((mask) & ((1U << (lane)) - 1)))
#define PACKED(mask, lane) (((mask) >> (lane)&1U) * (lane) << 4 * CHOSEN_BEFORE(mask, lane))
#define REFILLED(mask, lane) (CHOSEN_BEFORE(mask, lane) << 4 * (lane))
#define ORDER(f, m) (f(m, 1) | f(m, 2) | f(m, 3) | f(m, 4) | f(m, 5) | f(m, 6) | f(m, 7))
#define ORDERS_4(f, m) ORDER(f, m), ORDER(f, (m) + 1), ORDER(f, (m) + 2), ORDER(f, (m) + 3)
#define ORDERS_16(f, m) ORDERS_4(f, m), ORDERS_4(f, (m) + 4), ORDERS_4(f, (m) + 8), ORDERS_4(f, (m) + 12)
#define ORDERS_64(f, m)                                                                                      \
    ORDERS_16(f, m), ORDERS_16(f, (m) + 16), ORDERS_16(f, (m) + 32), ORDERS_16(f, (m) + 48)
#define ORDERS(f) ORDERS_64(f, 0U), ORDERS_64(f, 64U), ORDERS_64(f, 128U), ORDERS_64(f, 192U)
static const uint32_t PACK_ORDERS[256] = {ORDERS(PACKED)}, REFILL_ORDERS[256] = {ORDERS(REFILLED)};

INLINE __m256i permuted(__m256i a, uint32_t order) {
    return _mm256_permutevar8x32_epi32(a, (__m256i)(vu(order) >> (vuint){0, 4, 8, 12, 16, 20, 24, 28}));
}
INLINE void pack_lanes(uint32_t *to, vmask mask, vuint a) {
    _mm256_storeu_si256((__m256i_u *)to, permuted((__m256i)a, PACK_ORDERS[mask_bits(mask)]));
}
INLINE vuint refill_lanes(vuint a, vmask mask, const uint32_t *from) {
    const __m256i words = _mm256_loadu_si256((const __m256i_u *)from);
    return select_uint(mask, (vuint)permuted(words, REFILL_ORDERS[mask_bits(mask)]), a);
}

#endif
