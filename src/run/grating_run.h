/* From a grating's input to its result, on the engine that runs photons. */
#ifndef TURBID_RUN_GRATING_RUN_H
#define TURBID_RUN_GRATING_RUN_H

#include "run/options.h"

/* As run_scene, but only rank 0 brings the grating sweep, which its result takes over. It checks every point
 * first. Of the options it heeds the threads, the checkpoint, which it needs, the progress and the ways to
 * stop. A table of no `folder_bytes` is none. Release the result also after a failure. */
bool run_gratings(Communicator *comm, GratingSweep *gratings, const RunOptions *options,
                  ModeTableOptions table, Result *result, TurbidError *error);

#endif
