/* A shard is an accumulator as a file: its exact sums, the items that they hold, and the run that they belong
 * to. A checkpoint is a folder of shards. */
#ifndef TURBID_RUN_SHARD_H
#define TURBID_RUN_SHARD_H

#include "parallel/engine/accumulator.h"
#include "result/result.h"
#include "tally/parts.h"

/* Which run a shard belongs to, and what it says of that run. */
typedef struct {
    Problem problem;
    Range photons;   /* the run's items; in a sweep, those of all its parts, one after another */
    Summary summary; /* lacks the count of photons and the totals, which metadata_summary adds */
    double start;    /* by clock_seconds */
} RunMetadata;

/* Of a run that starts now. */
RunMetadata metadata_of_problem(Problem problem, uint64_t first_photon);
/* The run's summary at this moment, as unfinished. */
Summary metadata_summary(const RunMetadata *metadata, const Sums *sums);

/* Replaces the file atomically and durably. */
bool shard_save(const RunMetadata *metadata, const Summary *summary, const Accumulator *accumulator,
                const char *path, TurbidError *error);

/* SHARD_DAMAGED and SHARD_FATAL come with an error. */
typedef enum {
    SHARD_GOOD,
    SHARD_REDUNDANT, /* it is empty, or shares an item with the accumulator */
    SHARD_GONE,      /* a live run has replaced it */
    SHARD_DAMAGED,   /* its items must be run again */
    SHARD_FATAL      /* it is another run's, may not be read, or broke off while it was added */
} ShardStatus;

/* The rest read a result as well as a shard. */

/* Reads its summary, and tells whether it belongs to the run. */
ShardStatus shard_inspect(const RunMetadata *metadata, const char *path, Summary *summary,
                          TurbidError *error);
/* The same, and gives those of the run's items that it holds, for the caller to free. */
ShardStatus shard_list_items(const RunMetadata *metadata, const char *path, Summary *summary, RangeSet *items,
                             TurbidError *error);
/* Adds it to the accumulator if it is good. */
ShardStatus shard_add(const RunMetadata *metadata, const char *path, Accumulator *accumulator,
                      TurbidError *error);
/* The same, but it counts as gone unless its items have this hash, or the hash is 0. */
ShardStatus shard_add_if(const RunMetadata *metadata, const char *path, uint64_t items_hash,
                         Accumulator *accumulator, TurbidError *error);
uint64_t shard_items_hash(const RangeSet *items);

#endif
