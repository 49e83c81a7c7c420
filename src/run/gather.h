/* Chooses shards that share no item, and adds them up. */
#ifndef TURBID_RUN_GATHER_H
#define TURBID_RUN_GATHER_H

#include "base/warning.h"
#include "run/survey.h"

/* On rank 0, for an inspected survey: refuses it if a shard is another run's. */
bool gather_check(const Survey *survey, TurbidError *error);

/* Collective. Adds the good shards of rank 0's survey to its accumulator, with their records, and warns of
 * damaged ones. They are taken largest first, and one that shares an item with those taken is skipped.
 *
 * The other ranks bring an empty survey, and an empty accumulator that is empty again afterwards. */
bool gather_shards(Communicator *comm, ShardServer *server, Survey *survey, Accumulator *accumulator,
                   Warner warner, TurbidError *error);

/* After gathering what an earlier run saved: warns of ranks whose shards are missing. */
void warn_of_gaps(Survey *survey, Warner warner);
void warn_of_missing(const char *folder, ShardName name, Warner warner);

/* All that a folder holds as one result without its large inputs, also while its run is live. It writes
 * nothing. */
bool gather_summary(const char *folder, Warner warner, Result *result, TurbidError *error);

#endif
