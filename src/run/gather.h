/* Adds up the shards of a checkpoint's folder. Nothing here writes. */
#ifndef TURBID_RUN_GATHER_H
#define TURBID_RUN_GATHER_H

#include "base/warning.h"
#include "run/folder.h"
#include "run/shard.h"

/* Where a run's saved sums are. */
typedef struct {
    const char *folder; /* NULL for none */
    const char *result; /* a result that the run extends, which counts as one more shard; may be NULL */
    bool expects_all;   /* the run that saved them is over, so a rank without a shard is worth a warning */
    Warner warner;      /* is told of shards that are missing or damaged */
} ShardSources;

/* Adds the shards to the accumulator, largest first. It skips those that are damaged, and those that share an
 * item with what it has added. If one is another run's, it refuses before it adds any. */
bool gather_shards(const ShardSources *sources, const RunMetadata *metadata, Accumulator *accumulator,
                   TurbidError *error);
/* Warns if the folder has no shard of that name. */
void warn_of_missing(const ShardSources *sources, ShardName name);

/* All that a folder holds as one result without its large inputs, also while its run is live. */
bool gather_summary(const char *folder, Warner warner, Result *result, TurbidError *error);

#endif
