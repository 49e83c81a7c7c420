/* Additions to counters that threads share. On the processor they serve the tests' stand-in for a GPU. */
#ifndef TURBID_BACKEND_CUDA_ATOMIC_H
#define TURBID_BACKEND_CUDA_ATOMIC_H

#include "lanes/lanes.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes to it */
INLINE uint64_t fetch_and_add(uint64_t *sum, uint64_t amount) {
#ifdef __CUDACC__
    return atomicAdd((unsigned long long *)sum, amount);
#else
    return __atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
#endif
}

/* high * 2^64 + low, in two's complement. */
typedef struct {
    uint64_t low, high;
} Wide;

INLINE void add_wide(uint64_t *count, uint64_t *wraps, Wide amount) {
    if (amount.low) amount.high += fetch_and_add(count, amount.low) > ~amount.low;
    if (amount.high) fetch_and_add(wraps, amount.high);
}

#endif
