/* Looks at the shards that earlier runs left in a folder, before a run starts. */
#ifndef TURBID_RUN_SAVED_H
#define TURBID_RUN_SAVED_H

#include "run/shard.h"

/* Refuses a folder with a shard of another run. */
bool saved_is_own(const char *folder, const RunMetadata *metadata, TurbidError *error);
/* Whether the folder has a shard of this run, whose result has yet to be written. */
bool saved_is_unfinished(const char *folder, const RunMetadata *metadata);
/* For a fresh start: removes the shards of other runs, and of one that is done. */
void saved_keep_unfinished(const char *folder, const RunMetadata *metadata);

/* Each gives `seed` that of a stored run of the scene, if there is one. */
bool saved_seed_in_folder(const char *folder, const Scene *scene, bool only_unfinished, uint64_t *seed);
bool saved_seed_in_file(const char *path, const Scene *scene, bool only_unfinished, uint64_t *seed);

#endif
