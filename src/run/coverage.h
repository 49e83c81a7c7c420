/* Which photons some sums hold. An accumulator and a shard number the parts of a sweep one after another; a
 * result numbers the photons of each part alike. */
#ifndef TURBID_RUN_COVERAGE_H
#define TURBID_RUN_COVERAGE_H

#include "result/result.h"

/* Turns the ranges of a shard, whose run starts at photon `origin`, into those of a result. These two return
 * false when memory runs out. */
bool coverage_split(Result *shard, uint64_t origin);
/* The reverse, for a run whose parts have `part_items` photons each. */
bool coverage_items(const Result *result, uint64_t part_items, RangeSet *items);

/* Photons, and the file that holds them. */
typedef struct {
    SeedRange range;
    const char *path;
} Holding;

typedef struct {
    Holding *list; /* the caller frees it */
    size_t count;
} Holdings;

bool holdings_add(Holdings *holdings, const Result *result, const char *path, TurbidError *error);
/* Gives `merged` the ranges in order, with neighbours joined, as one long run would have them. Refuses a
 * photon that is held twice. */
bool holdings_join(Holdings *holdings, Result *merged, TurbidError *error);

#endif
