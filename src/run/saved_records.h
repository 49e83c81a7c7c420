/* The records of a checkpoint. Each shard may have a file of them beside it. Such a file lists its own
 * photons, and one that is missing or damaged costs only the time to run those again. */
#ifndef TURBID_RUN_SAVED_RECORDS_H
#define TURBID_RUN_SAVED_RECORDS_H

#include "run/folder.h"
#include "run/shard.h"

/* Replaces the file beside that shard, atomically and durably. An empty set is not written. */
bool records_save(const char *folder, ShardName name, mode_t mode, const RecordSet *set, TurbidError *error);
void records_remove(const char *folder, ShardName name);
/* Adds to the set the records that lie beside that shard, if it is of this run. */
bool records_add(const char *folder, ShardName name, const RunMetadata *metadata, RecordSet *set,
                 TurbidError *error);

#endif
