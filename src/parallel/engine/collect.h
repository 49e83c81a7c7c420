/* The end of a pass: bringing the ranks' accumulators together on rank 0. */
#ifndef TURBID_PARALLEL_ENGINE_COLLECT_H
#define TURBID_PARALLEL_ENGINE_COLLECT_H

#include "parallel/engine/engine.h"

/* Seconds summed over threads. */
typedef struct {
    double threads, transport, checkpoint;
} Effort;

/* Collective, but a failure is this rank's alone. A rank that is lost on the way counts wholly or not at all.
 * Adds the pass's times to rank 0's `seconds`. */
bool collect(Communicator *comm, const EnginePlan *plan, Accumulator *accumulator, Effort effort,
             Timing *seconds, TurbidError *error);

#endif
