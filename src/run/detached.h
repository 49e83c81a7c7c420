/* A save that outlives its rank. mpirun kills the ranks two seconds after Ctrl-C, which is too soon for a
 * large grid, so a forked copy of the process writes the shard. It marks the unfinished file as live, and
 * folder_list waits for such files. */
#ifndef TURBID_RUN_DETACHED_H
#define TURBID_RUN_DETACHED_H

#include "run/shard.h"

/* As shard_save, for sums that are not distributed. `unfinished` is open on the shard's unfinished file, and
 * is closed. The copy closes `lock`, unless that is -1. False if the shard was not saved. */
bool shard_save_detached(const RunMetadata *metadata, const Accumulator *accumulator, const char *path,
                         int unfinished, int lock);

#endif
