/* Event scoring: all ranks run each batch together, and send its deposits to the owners of the counters. */
#ifndef TURBID_PARALLEL_ENGINE_LOCKSTEP_H
#define TURBID_PARALLEL_ENGINE_LOCKSTEP_H

#include "parallel/engine/engine.h"

/* The memory that it needs on each rank, the accumulator's share included. */
uint64_t lockstep_bytes(uint64_t counters, uint64_t squared, uint32_t ranks, uint32_t threads);

/* What engine_run does with an accumulator whose sums are spread, for a job of one part. It survives no loss.
 */
bool lockstep_run(Communicator *comm, const Job *job, const EnginePlan *plan, Accumulator *accumulator,
                  EngineReport *report, TurbidError *error);

#endif
