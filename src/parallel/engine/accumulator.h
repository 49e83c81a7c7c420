/* Exact sums, with the items that they hold. A run is whole when one accumulator holds all its items. */
#ifndef TURBID_PARALLEL_ENGINE_ACCUMULATOR_H
#define TURBID_PARALLEL_ENGINE_ACCUMULATOR_H

#include "base/range.h"
#include "sums/record_set.h"
#include "sums/sums.h"

typedef struct {
    Sums sums;
    RangeSet items;
    RecordSet records; /* has its own items, which may differ; zeroed for a job without records */
} Accumulator;

bool accumulator_create(Accumulator *accumulator, uint64_t counters, TurbidError *error);
void accumulator_free(Accumulator *accumulator);
/* Leaves distributed sums alone: they are part of rank 0's accumulator. */
void accumulator_clear(Accumulator *accumulator);

/* Notes the items and batches whose sums the caller adds. Fails if the accumulator already holds one of their
 * items. */
bool accumulator_note_items(Accumulator *accumulator, const Range *items, size_t count, uint64_t batches,
                            TurbidError *error);
/* The items of `wanted` that the accumulator lacks, for the caller to free. */
bool accumulator_missing(const Accumulator *accumulator, const RangeSet *wanted, RangeSet *missing,
                         TurbidError *error);

#endif
