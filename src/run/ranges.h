/* Converts between the two ways to say which photons some sums hold.
 *
 * The engine, and so a shard, counts items: photon k of part p of a sweep is item k + p × (photons of a
 * part). A result lists photon numbers with the parts that have them, which stays true when a run is extended
 * or merged. Without a sweep the two are the same. */
#ifndef TURBID_RUN_RANGES_H
#define TURBID_RUN_RANGES_H

#include "result/result.h"

/* Gives a result, which has its problem and its seed, the ranges of these items of a run from `first_photon`.
 */
bool ranges_from_items(Result *result, const RangeSet *items, uint64_t first_photon, TurbidError *error);
/* The same in place, for the header of a shard. */
bool ranges_split_into_parts(Result *shard, uint64_t first_photon, TurbidError *error);
/* The reverse, for a run whose parts have `part_items` photons each. */
bool ranges_to_items(const Result *result, uint64_t part_items, RangeSet *items, TurbidError *error);

/* A range of photons, and the file that holds it. */
typedef struct {
    SeedRange range;
    const char *path;
} FileRange;

/* The ranges of all the inputs of a merge. */
typedef struct {
    FileRange *list; /* the caller frees it */
    size_t count;
} FileRanges;

bool file_ranges_add(FileRanges *ranges, const Result *result, const char *path, TurbidError *error);
/* Gives `merged` the ranges in order, with neighbours joined, as one long run would have them. Refuses a
 * photon that is held twice. */
bool file_ranges_join(FileRanges *ranges, Result *merged, TurbidError *error);

#endif
