/* Sums of which each rank holds a share, as sums/distribution.h says. To rank 0 they are remote sums, which
 * it may read and add to whenever the others wait for it in comm_agree or comm_broadcast. */
#ifndef TURBID_PARALLEL_MPI_DISTRIBUTED_H
#define TURBID_PARALLEL_MPI_DISTRIBUTED_H

#include "parallel/mpi/communicator.h"
#include "sums/sums.h"

/* Collective, and fails on every rank or on none. All ranks must then free the sums between the same two
 * collective calls. Not for a fault-tolerant communicator. */
bool distributed_create(Communicator *comm, uint64_t counters, uint64_t squared, Sums *sums,
                        TurbidError *error);

/* This rank's own counters. */
Sums *distributed_share(const Sums *sums);
/* Collective: after the shares have changed, and before rank 0 reads. */
void distributed_publish(Sums *sums);

#endif
