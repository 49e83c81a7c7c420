/* From a scene to its result. Nothing in this folder prints. */
#ifndef TURBID_RUN_RUN_H
#define TURBID_RUN_RUN_H

#include "run/options.h"

/* Collective, and fails on every rank or on none. Each rank brings the same scene. Rank 0 gets the result,
 * with its own copy of the scene, and the others an empty one; release it with result_free. A back end that
 * cannot run and a lack of memory are refused before any photon runs. After an early stop the result is
 * unfinished: it has been saved in the checkpoint, and has no ranges. With event scoring its sums are spread:
 * rank 0 reads them while the others wait in comm_agree, and all free their results after that. */
bool run_scene(Communicator *comm, const Scene *scene, const RunOptions *options, Result *result,
               TurbidError *error);

#endif
