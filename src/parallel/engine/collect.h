/* Brings the ranks' accumulators together on rank 0. */
#ifndef TURBID_PARALLEL_ENGINE_COLLECT_H
#define TURBID_PARALLEL_ENGINE_COLLECT_H

#include "parallel/engine/pass.h"

/* Seconds summed over so many threads. */
typedef struct {
    double threads, transport, checkpoint;
} ThreadSeconds;

/* All are collective, and fail on every rank or on none. The work of a rank that is lost on the way counts
 * wholly or not at all. */

/* Sums that every rank holds whole, with their items and records. It leaves the other ranks' empty. */
bool collect_accumulators(Communicator *comm, Accumulator *accumulator, TurbidError *error);
/* The same at the end of a pass. It adds the times of all ranks to those of the run. */
bool collect(Pass *pass, const ThreadSeconds *own, TurbidError *error);
/* Leaves the other ranks' sets empty. */
bool collect_records(Communicator *comm, RecordSet *records, TurbidError *error);

#endif
