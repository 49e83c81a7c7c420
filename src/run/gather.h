/* Adds up the shards of a checkpoint's folder. Nothing here writes. */
#ifndef TURBID_RUN_GATHER_H
#define TURBID_RUN_GATHER_H

#include "base/warning.h"
#include "run/folder.h"
#include "run/shard.h"

/* Where a run's saved sums are. */
typedef struct {
    const char *folder; /* NULL for none */
    const char *result; /* one more shard, elsewhere; may be NULL */
    bool expects_all;   /* the run that saved them is over, so a rank without a shard is worth a warning */
    Warn warn;          /* may be NULL */
    Warner warner;
} Sources;

/* Adds the shards, largest first, but for those that are damaged or share a photon with the accumulator.
 * Refuses, before it adds any, if one is another run's. */
bool gather(const Sources *sources, const RunMetadata *metadata, Accumulator *accumulator,
            TurbidError *error);
void warn_of_missing(const Sources *sources, ShardName name);

/* The problem, the summary, the ranges and the sums of all that a folder holds, also while its run is live.
 */
bool gather_summary(const char *folder, Warner warner, Result *result, TurbidError *error);
#define gather_summary(folder, warn, ...) gather_summary(folder, AS_WARNER(warn), __VA_ARGS__)

#endif
