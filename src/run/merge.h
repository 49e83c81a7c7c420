/* Adds several results or checkpoints of one problem into one result. */
#ifndef TURBID_RUN_MERGE_H
#define TURBID_RUN_MERGE_H

#include "run/gather.h"

/* Adds the exact sums of `count` files or folders, at least one. Refuses another problem or physics version,
 * and a photon that two of them hold. Release `merged` with result_free, also after a failure. */
bool results_merge(char *const *paths, size_t count, Warner warner, Result *merged, TurbidError *error);

#endif
