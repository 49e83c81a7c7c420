/* From the engine's accumulator to a result, for a scene or a grating. */
#ifndef TURBID_RUN_CONCLUDE_H
#define TURBID_RUN_CONCLUDE_H

#include "run/checkpoint.h"

/* On rank 0. Saves a run that stopped early. Moves the accumulator's sums into the result, also on failure.
 */
bool run_conclude(const Communicator *comm, RunMetadata *metadata, Checkpoint *checkpoint,
                  const EngineReport *report, Accumulator *accumulator, Result *result, TurbidError *error);

#endif
