/* The other ranks compress the chunks of a large result for rank 0, while they wait for it. */
#ifndef TURBID_RUN_PACKERS_H
#define TURBID_RUN_PACKERS_H

#include "h5/pack.h"
#include "parallel/mpi/calls.h"

/* On every rank, before rank 0 writes. The service lasts as long as the communicator. */
void packers_serve(Communicator *comm);

/* Zeroed but for the communicator, it has chosen no rank yet. */
typedef struct {
    Communicator *comm;
    Call calls[MOST_PACKERS]; /* the last to each chosen rank; one that has failed gets the rank 0 */
    uint32_t count, tried;    /* ranks 1 to `tried` have been chosen, or passed over */
} PackingRanks;

/* On rank 0. It borrows `ranks`. */
Packers packers_of(PackingRanks *ranks);

#endif
