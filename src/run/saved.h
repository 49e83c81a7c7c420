/* Looks at the shards that earlier runs left in a folder, before a run starts. */
#ifndef TURBID_RUN_SAVED_H
#define TURBID_RUN_SAVED_H

#include "run/survey.h"

/* One shard of each attempt, since all of an attempt have the same scene, seed and map. It is empty for a
 * folder that cannot be read. */
Listing saved_samples(const char *folder);
/* Copies into rank 0's folder a shard of one more attempt that only other hosts have. False if there is none.
 */
bool saved_borrow(Survey *survey);
void saved_drop_borrowed(const char *folder);

/* Whether the folder has a shard of this run, whose result has yet to be written. */
bool saved_is_unfinished(const char *folder, const RunMetadata *metadata);

/* Each gives `seed` that of a stored run of the scene, if there is one. */
bool saved_seed_in_folder(const char *folder, const Scene *scene, bool only_unfinished, uint64_t *seed);
bool saved_seed_in_file(const char *path, const Scene *scene, bool only_unfinished, uint64_t *seed);

#endif
