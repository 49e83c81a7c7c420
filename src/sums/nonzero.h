/* Which blocks of a large array of counters may hold anything. The others are never touched. */
#ifndef TURBID_SUMS_NONZERO_H
#define TURBID_SUMS_NONZERO_H

#include "base/range.h"

/* The counts of a block fill a page. */
enum { BLOCK_COUNTERS = 512, MAPPED_FROM_COUNTERS = 1 << 20 };

/* Zeroed, as for a small array, it takes every block for non-zero. */
typedef struct {
    uint8_t *blocks; /* 0 or 1 */
    uint64_t offset; /* of counter 0, in a span of a longer array */
} NonzeroMap;

static inline uint64_t blocks_for(uint64_t counters) {
    return (counters + BLOCK_COUNTERS - 1) / BLOCK_COUNTERS;
}

/* False when memory runs out. The owner frees `blocks`. */
bool nonzero_create(NonzeroMap *nonzero, uint64_t counters);

static inline void nonzero_mark(NonzeroMap nonzero, uint64_t counter) {
    if (nonzero.blocks) nonzero.blocks[(nonzero.offset + counter) / BLOCK_COUNTERS] = 1;
}
static inline bool may_be_nonzero(NonzeroMap nonzero, uint64_t counter) {
    return !nonzero.blocks || nonzero.blocks[(nonzero.offset + counter) / BLOCK_COUNTERS];
}
/* Sets every block that holds one of the counters. */
void nonzero_set(NonzeroMap nonzero, Range counters, bool value);

/* The first run of counters that may be non-zero, from `first` up to `end`; empty if there is none. */
Range nonzero_run(NonzeroMap nonzero, uint64_t first, uint64_t end);
#define EACH_NONZERO_RUN(run, nonzero, from, to)                                                             \
    for (Range run = nonzero_run(nonzero, from, to); range_size(run);                                        \
         (run) = nonzero_run(nonzero, (run).end, to))

#endif
