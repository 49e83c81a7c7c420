/* Adds up the sums of all ranks with MPI_Reduce. */
#ifndef TURBID_PARALLEL_MPI_REDUCE_H
#define TURBID_PARALLEL_MPI_REDUCE_H

#include "parallel/mpi/communicator.h"
#include "sums/box.h"

/* Collective: adds every rank's counters to those of rank 0. Only blocks that are non-zero on some rank are
 * sent, and of the `grids`, which ascend, only their bounding boxes. Returns how many counters that was. Not
 * for a fault-tolerant communicator. */
uint64_t comm_reduce(Communicator *comm, Sums *sums, const CounterGrid *grids, size_t grid_count);

#endif
