/* The vector interface that the physics is written on. The including file defines one of LANES_AVX512,
 * LANES_AVX2 and LANES_NEON, or none for a single lane. C's operators work on vfloat, vint and vuint; every
 * operation is exact or correctly rounded, so a lane's bits do not depend on the instruction set.
 * scalar.h is the reference for what each function means. */
#ifndef TURBID_LANES_LANES_H
#define TURBID_LANES_LANES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PRAGMA(text) _Pragma(#text)
/* INLINE code is compiled into each kernel, and NOINLINE code once for all of them. CPU_NOINLINE code is
 * inlined on a GPU alone, where a call that takes a pointer to the packet would move the packet out of the
 * registers. */
#ifdef __CUDACC__
#define UNROLL(times) PRAGMA(unroll times)
#define INLINE static __device__ __forceinline__
#define CPU_NOINLINE INLINE
#define NOINLINE static __device__ __noinline__
#else
#define UNROLL(times) PRAGMA(GCC unroll times)
#define INLINE static inline __attribute__((always_inline))
#define CPU_NOINLINE static __attribute__((noinline, unused))
#define NOINLINE CPU_NOINLINE
#endif

/* A table of up to so many floats fits in vector registers, where look_up is quickest. */
enum { SMALL_TABLE = 16 };
/* The floats that look_up may read of a table. */
static inline size_t look_up_room(size_t entries) { return entries > SMALL_TABLE ? entries : SMALL_TABLE; }

#if defined(LANES_AVX512)
#include "lanes/avx512.h"
#elif defined(LANES_AVX2)
#include "lanes/avx2.h"
#elif defined(LANES_NEON)
#include "lanes/neon.h"
#else
#include "lanes/scalar.h"
#endif

#define SIGN_BIT UINT32_C(0x80000000)

INLINE bool any(vmask mask) { return mask_bits(mask) != 0; }
/* Of mask bits that are not all 0. */
INLINE uint32_t lowest_lane(uint32_t bits) {
#ifdef __CUDACC__
    return bits >> 1; /* there is one lane */
#else
    return (uint32_t)__builtin_ctz(bits);
#endif
}
INLINE uint32_t count_lanes(vmask mask) {
#ifdef __CUDACC__
    return mask_bits(mask);
#else
    return (uint32_t)__builtin_popcount(mask_bits(mask));
#endif
}
INLINE vmask all_lanes(void) { return mask_from_bits((1U << LANES) - 1); }
INLINE vmask no_lanes(void) { return mask_from_bits(0); }
INLINE vmask all_lanes_if(bool condition) { return condition ? all_lanes() : no_lanes(); }
/* `a` in the chosen lanes, and 0 in the others. */
INLINE vfloat masked(vmask mask, vfloat a) { return select_float(mask, a, vf(0)); }
/* Also for -0. */
INLINE vmask is_negative(vfloat a) { return less_uint(vu(SIGN_BIT - 1), bits_of(a)); }
INLINE vfloat absolute(vfloat a) { return from_bits(bits_of(a) & ~SIGN_BIT); }
/* `a`, negated in the lanes where `sign` has its top bit set. */
INLINE vfloat flip_sign(vfloat a, vuint sign) { return from_bits(bits_of(a) ^ (sign & SIGN_BIT)); }

INLINE vfloat look_up(const float *table, uint32_t entries, vuint index) {
    return entries <= SMALL_TABLE ? from_small_table(table, index) : from_bits(gather(table, index));
}

INLINE uint32_t lane_of(const void *vector, uint32_t lane) {
    uint32_t word;
    memcpy(&word, (const char *)vector + lane * sizeof word, sizeof word);
    return word;
}

INLINE float float_of(const vfloat *vector, uint32_t lane) {
    float value;
    memcpy(&value, (const char *)vector + lane * sizeof value, sizeof value);
    return value;
}

INLINE vmask only_lane(uint32_t lane) { return mask_from_bits(1U << lane); }

/* For work that is done one lane at a time. */
#ifdef __CUDACC__ /* there is one lane, and the loop below crashes nvcc 13.0 */
#define EACH_LANE(lane, mask) for (uint32_t lane = 0, lane##s_left = (mask); lane##s_left; lane##s_left = 0)
#else
#define EACH_LANE(lane, mask)                                                                                \
    for (uint32_t lane##s_left = mask_bits(mask), (lane) = 0;                                                \
         lane##s_left && ((lane) = lowest_lane(lane##s_left), true); lane##s_left &= lane##s_left - 1)
#endif

/* Between one lane of `count` vectors, and as many words in a row. */
INLINE void store_lane(uint32_t *words, const void *vectors, size_t count, uint32_t lane) {
    for (size_t i = 0; i < count; i++) words[i] = lane_of((const char *)vectors + i * sizeof(vuint), lane);
}

INLINE void load_lane(void *vectors, const uint32_t *words, size_t count, uint32_t lane) {
    for (size_t i = 0; i < count; i++)
        memcpy((char *)vectors + i * sizeof(vuint) + lane * sizeof *words, &words[i], sizeof *words);
}

#endif
