/* Which rank owns which counters, where none holds them all. Blocks are dealt in rounds of one to each rank,
 * and each round starts at a rank that is as good as random, so that no pattern of light favours one. */
#ifndef TURBID_SUMS_DISTRIBUTION_H
#define TURBID_SUMS_DISTRIBUTION_H

#include "sums/nonzero.h"

typedef struct {
    uint32_t rank;
    uint64_t counter; /* among that rank's own */
} Place;

static inline Place place_of(uint64_t counter, uint32_t ranks) {
    /* There are fewer than 2^32 blocks, and 32 bits divide faster. */
    const uint32_t block = (uint32_t)(counter / BLOCK_COUNTERS), round = block / ranks;
    const uint32_t rank = block % ranks + (uint32_t)((uint64_t)(round * 0x9e3779b9U) * ranks >> 32);
    return (Place){rank < ranks ? rank : rank - ranks,
                   (uint64_t)round * BLOCK_COUNTERS + counter % BLOCK_COUNTERS};
}

/* How many each rank has room for. */
static inline uint64_t counters_each(uint64_t counters, uint32_t ranks) {
    return (blocks_for(counters) + ranks - 1) / ranks * BLOCK_COUNTERS;
}

#endif
