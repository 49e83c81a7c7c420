/* Brings the ranks' accumulators together on rank 0. */
#ifndef TURBID_PARALLEL_ENGINE_COLLECT_H
#define TURBID_PARALLEL_ENGINE_COLLECT_H

#include "parallel/engine/pass.h"

/* Seconds summed over so many threads. */
typedef struct {
    double threads, transport, checkpoint;
} ThreadSeconds;

/* Both are collective, but a failure is this rank's alone. The sums of a rank that is lost on the way count
 * wholly or not at all, and so do its records. */

/* Sums that every rank holds whole, and then the records. Adds the times of all ranks to those of the run. */
bool collect(Pass *pass, const ThreadSeconds *own, TurbidError *error);
/* Leaves the other ranks' sets empty. Only the loss of rank 0 keeps a rank from taking its turn. */
bool collect_records(Communicator *comm, RecordSet *records, TurbidError *error);

#endif
