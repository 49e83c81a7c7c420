/* Adds up the sums of all ranks with MPI_Reduce. */
#ifndef TURBID_PARALLEL_MPI_REDUCE_H
#define TURBID_PARALLEL_MPI_REDUCE_H

#include "parallel/mpi/communicator.h"
#include "sums/box.h"

/* MPI_Reduce never returns if a rank is lost in it. So it serves only where a death ends the job, and right
 * after a collective call that all ranks took part in. This is the same on every rank. */
bool comm_can_reduce(const Communicator *comm);
/* Collective: adds every rank's counters to those of rank 0. Only blocks that are non-zero on some rank are
 * sent, and of the `grids`, which ascend, only their bounding boxes. Returns how many counters that was. */
uint64_t comm_reduce(Communicator *comm, Sums *sums, const CounterGrid *grids, size_t grid_count);

#endif
