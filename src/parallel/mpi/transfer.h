/* Moves large data between all ranks along a tree, which planner.h plans around the ranks that are lost. */
#ifndef TURBID_PARALLEL_MPI_TRANSFER_H
#define TURBID_PARALLEL_MPI_TRANSFER_H

#include "parallel/mpi/calls.h"

/* A stream of bytes from one rank to another. */
typedef struct Transfer Transfer;

/* The sender reads the bytes, and the receiver gets them. False once the transfer has broken off. */
bool transfer_bytes(Transfer *transfer, void *bytes, size_t size);

typedef struct {
    void *context;
    bool (*send)(void *context, Transfer *transfer); /* may be called again, so it keeps the data */
    /* True if it has taken all that was sent. When merging, it takes nothing otherwise. */
    bool (*receive)(void *context, Transfer *transfer);
} Payload;

/* Collective: each rank's payload goes into another's, until rank 0 has that of all ranks but the lost. */
bool comm_merge(Communicator *comm, const Payload *payload, TurbidError *error);
/* Collective: rank 0's bytes go to all. A rank that misses them gets them when it is back. */
bool comm_spread(Communicator *comm, Bytes bytes, TurbidError *error);

#endif
