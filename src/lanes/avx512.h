#ifndef TURBID_LANES_AVX512_H
#define TURBID_LANES_AVX512_H

#include <immintrin.h>

enum { LANES = 16 };
#include "lanes/vector.h"
typedef __mmask16 vmask;

INLINE vuint floor_index(vfloat a) {
    return (vuint)_mm512_cvt_roundps_epi32(a, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}
INLINE vfloat mul_add(vfloat a, vfloat b, vfloat c) { return _mm512_fmadd_ps(a, b, c); }
INLINE vfloat square_root(vfloat a) { return _mm512_sqrt_ps(a); }
INLINE vfloat minimum(vfloat a, vfloat b) { return _mm512_min_ps(a, b); }
INLINE vfloat maximum(vfloat a, vfloat b) { return _mm512_max_ps(a, b); }
INLINE vuint minimum_uint(vuint a, vuint b) { return (vuint)_mm512_min_epu32((__m512i)a, (__m512i)b); }

#pragma GCC diagnostic push /* without optimisation these are macros, whose mask gcc finds fault with */
#pragma GCC diagnostic ignored "-Wsign-conversion"
INLINE vuint gather(const void *words, vuint index) {
    return (vuint)_mm512_i32gather_epi32((__m512i)index, words, 4);
}
INLINE vuint gather_byte(const uint8_t *bytes, vuint index) {
    return (vuint)_mm512_i32gather_epi32((__m512i)index, bytes, 1) & 0xff;
}
INLINE vuint gather_half(const uint16_t *halves, vuint index) {
    return (vuint)_mm512_i32gather_epi32((__m512i)index, halves, 2) & 0xffff;
}
#pragma GCC diagnostic pop
/* Loads and a transposition are several times quicker than four gathers. */
INLINE void gather_quad(const float *quads, vuint index, vfloat parts[4]) {
    vfloat rows[4];
    UNROLL(4) for (int32_t i = 0; i < 4; i++) {
        vfloat row = _mm512_castps128_ps512(_mm_loadu_ps(quads + 4 * (size_t)index[i]));
        row = _mm512_insertf32x4(row, _mm_loadu_ps(quads + 4 * (size_t)index[i + 4]), 1);
        row = _mm512_insertf32x4(row, _mm_loadu_ps(quads + 4 * (size_t)index[i + 8]), 2);
        rows[i] = _mm512_insertf32x4(row, _mm_loadu_ps(quads + 4 * (size_t)index[i + 12]), 3);
    }
    const vfloat low[2] = {_mm512_unpacklo_ps(rows[0], rows[1]), _mm512_unpacklo_ps(rows[2], rows[3])},
                 high[2] = {_mm512_unpackhi_ps(rows[0], rows[1]), _mm512_unpackhi_ps(rows[2], rows[3])};
    parts[0] = _mm512_shuffle_ps(low[0], low[1], 0x44);
    parts[1] = _mm512_shuffle_ps(low[0], low[1], 0xee);
    parts[2] = _mm512_shuffle_ps(high[0], high[1], 0x44);
    parts[3] = _mm512_shuffle_ps(high[0], high[1], 0xee);
}
INLINE vfloat from_small_table(const float *table, vuint index) {
    return _mm512_permutexvar_ps((__m512i)index, _mm512_loadu_ps(table));
}

INLINE vmask less(vfloat a, vfloat b) { return _mm512_cmplt_ps_mask(a, b); }
INLINE vmask at_most(vfloat a, vfloat b) { return _mm512_cmple_ps_mask(a, b); }
INLINE vmask less_uint(vuint a, vuint b) { return _mm512_cmplt_epu32_mask((__m512i)a, (__m512i)b); }
INLINE vmask equal(vuint a, vuint b) { return _mm512_cmpeq_epu32_mask((__m512i)a, (__m512i)b); }
INLINE vmask both(vmask a, vmask b) { return _kand_mask16(a, b); }
INLINE vmask either(vmask a, vmask b) { return _kor_mask16(a, b); }
INLINE vmask except(vmask a, vmask b) { return _kandn_mask16(b, a); }
INLINE uint32_t mask_bits(vmask mask) { return mask; }
INLINE vmask mask_from_bits(uint32_t bits) { return (vmask)bits; }

INLINE vfloat select_float(vmask mask, vfloat yes, vfloat no) { return _mm512_mask_mov_ps(no, mask, yes); }
INLINE vuint select_uint(vmask mask, vuint yes, vuint no) {
    return (vuint)_mm512_mask_mov_epi32((__m512i)no, mask, (__m512i)yes);
}
INLINE vuint decrement(vmask mask, vuint a) { return select_uint(mask, a - 1, a); }
INLINE void pack_lanes(uint32_t *to, vmask mask, vuint a) {
    /* Compressing straight to memory is microcoded on Zen 4. */
    _mm512_storeu_si512(to, _mm512_mask_compress_epi32((__m512i)a, mask, (__m512i)a));
}
INLINE vuint refill_lanes(vuint a, vmask mask, const uint32_t *from) {
    return (vuint)_mm512_mask_expand_epi32((__m512i)a, mask, _mm512_loadu_si512(from));
}

#endif
