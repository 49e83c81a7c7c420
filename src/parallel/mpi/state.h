/* The inside of a Communicator, for the files of this folder. */
#ifndef TURBID_PARALLEL_MPI_STATE_H
#define TURBID_PARALLEL_MPI_STATE_H

#include "parallel/mpi/communicator.h"
#include "parallel/mpi/liveness.h"

#include <mpi.h>
#include <pthread.h>

enum { TAG_MAIL = 1, TAG_LINK, TAG_HEARTBEAT };

/* Bytes that MPI may still read or write. */
typedef struct Parcel {
    struct Parcel *next;
    MPI_Request request;
    char bytes[];
} Parcel;

struct Communicator {
    bool uses_mpi, survives;
    uint32_t rank, size, node_size, rank_on_node;
    double core_share; /* of each core that this rank may use, on average */

    /* While sums are spread: what every rank calls before it agrees or broadcasts. */
    void (*serve)(void *served);
    void *served;

    pthread_t heartbeat;
    timer_t watchdog;
    atomic_bool heartbeat_runs;
    _Atomic double timeout;

    pthread_mutex_t lock; /* of every call to MPI beside the heartbeat, and of what follows */
    Liveness liveness;    /* of the others on rank 0, and of rank 0 on the others */
    Parcel *in_transit;

    Parcel *spare;    /* for the next transfer */
    Parcel *stranded; /* to or from lost ranks, which may yet wake */
};

/* In a communicator that survives: starts and ends the thread that watches the other ranks. */
bool heartbeat_start(Communicator *comm, TurbidError *error);
void heartbeat_stop(Communicator *comm);
/* Kills this process after that long unless called again, even if it is stopped or stuck in MPI: a launcher
 * that tolerates failures would wait for it for ever. */
bool watchdog_create(Communicator *comm, TurbidError *error);
void watchdog_set(Communicator *comm, double seconds);

/* With the lock. False if no such message has arrived. */
bool probe(int tag, MPI_Message *message, uint32_t *from);
void forget_delivered(Communicator *comm);

#endif
