/* Which rank owns which counters, where none holds them all. The distribution is block-cyclic, but each cycle
 * starts at a pseudo-random rank (Fibonacci hashing), so that no stride in the deposits favours one rank. */
#ifndef TURBID_SUMS_DISTRIBUTION_H
#define TURBID_SUMS_DISTRIBUTION_H

#include "sums/nonzero.h"

typedef struct {
    uint32_t rank;
    uint64_t counter; /* among that rank's own */
} Place;

static inline Place place_of(uint64_t counter, uint32_t ranks) {
    /* There are fewer than 2^32 blocks, and 32 bits divide faster. */
    const uint32_t block = (uint32_t)(counter / BLOCK_COUNTERS), cycle = block / ranks;
    const uint32_t rank = block % ranks + (uint32_t)((uint64_t)(cycle * 0x9e3779b9U) * ranks >> 32);
    return (Place){rank < ranks ? rank : rank - ranks,
                   (uint64_t)cycle * BLOCK_COUNTERS + counter % BLOCK_COUNTERS};
}

/* How many each rank has room for. */
static inline uint64_t counters_each(uint64_t counters, uint32_t ranks) {
    return (blocks_for(counters) + ranks - 1) / ranks * BLOCK_COUNTERS;
}

#endif
