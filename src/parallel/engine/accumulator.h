/* Exact sums, with the items that they hold. Whatever fails, a run is whole when one accumulator holds all.
 */
#ifndef TURBID_PARALLEL_ENGINE_ACCUMULATOR_H
#define TURBID_PARALLEL_ENGINE_ACCUMULATOR_H

#include "base/range.h"
#include "sums/sums.h"

typedef struct {
    Sums sums;
    RangeSet items;
} Accumulator;

bool accumulator_create(Accumulator *accumulator, uint64_t counters, TurbidError *error);
void accumulator_free(Accumulator *accumulator);
/* Leaves spread sums alone, which only rank 0 accounts for. */
void accumulator_clear(Accumulator *accumulator);

/* Counts in the batches whose sums the caller adds. Fails if the accumulator already holds one of their
 * items. */
bool accumulator_enter(Accumulator *accumulator, const Range *items, size_t count, uint64_t batches,
                       TurbidError *error);
/* The items of `wanted` that the accumulator lacks, for the caller to free. */
bool accumulator_missing(const Accumulator *accumulator, Range wanted, RangeSet *missing, TurbidError *error);

#endif
