/* The executor for event scoring. Each rank owns a share of the counters. All ranks run each batch together,
 * and send its deposits to their owners. The loss of one breaks their team, and the run must start again. */
#ifndef TURBID_PARALLEL_ENGINE_LOCKSTEP_H
#define TURBID_PARALLEL_ENGINE_LOCKSTEP_H

#include "parallel/engine/pass.h"

extern const Executor LOCKSTEP;

/* The memory that it needs on each rank, that rank's share of the sums included. */
uint64_t lockstep_bytes(uint64_t counters, uint64_t squared, uint32_t ranks, uint32_t threads);

#endif
