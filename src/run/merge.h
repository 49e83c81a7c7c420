/* Several results or checkpoints of one scene as one result. */
#ifndef TURBID_RUN_MERGE_H
#define TURBID_RUN_MERGE_H

#include "run/gather.h"

/* Adds the exact sums of `count` files or folders, at least one. Refuses another scene or physics version,
 * and a photon that two of them hold. Release `merged` with result_free, also after a failure. */
bool results_merge(char *const *paths, size_t count, Warn warn, Result *merged, TurbidError *error);

#endif
