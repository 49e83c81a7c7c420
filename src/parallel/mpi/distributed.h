/* Sums of which each member of a team holds a share, as sums/distribution.h says. To rank 0 they are remote
 * sums, which it may read and add to whenever the others wait for it in comm_agree or comm_broadcast. */
#ifndef TURBID_PARALLEL_MPI_DISTRIBUTED_H
#define TURBID_PARALLEL_MPI_DISTRIBUTED_H

#include "parallel/mpi/team.h"
#include "sums/sums.h"

/* Collective, and fails on every rank or on none. It forms the team, and freeing the sums dissolves it. */
bool distributed_create(Communicator *comm, uint64_t counters, uint64_t squared, Sums *sums,
                        TurbidError *error);

/* This rank's own counters. */
Sums *distributed_share(const Sums *sums);
/* On rank 0: after the shares have changed, and before it reads. */
void distributed_refresh(Sums *sums);

#endif
