/* What a communicator holds of MPI, for the files that call it. */
#ifndef TURBID_PARALLEL_MPI_CONNECTION_H
#define TURBID_PARALLEL_MPI_CONNECTION_H

#include "parallel/mpi/state.h"

#include <mpi.h>
#include <pthread.h>

enum { TAG_NONBLOCKING = 1, TAG_BLOCKING, TAG_HEARTBEAT };

/* Bytes that MPI may read or write until the request is complete. */
typedef struct Buffer {
    struct Buffer *next;
    MPI_Request request;
    char bytes[];
} Buffer;

typedef struct Connection {
    MPI_Comm handle; /* our own duplicate */
    bool is_abandoned;

    pthread_mutex_t lock; /* of every call to MPI beside the heartbeat, and of `sending` */
    Buffer *sending;      /* non-blocking sends that are not complete */
    Buffer *spare;        /* for the next blocking transfer */
    Buffer *stranded;     /* transfers to or from lost ranks, which may yet wake */

    /* Only where faults are tolerated. */
    pthread_t heartbeat;
    atomic_bool heartbeat_runs;
    timer_t watchdog;
} Connection;

/* A communicator with a connection that has no handle yet; NULL on failure. */
Communicator *connection_create(void (*disconnect)(Communicator *comm), TurbidError *error);
/* Collective: gives it a duplicate of `parent`. */
bool connection_join(Communicator *comm, MPI_Comm parent, TurbidError *error);
/* Frees the memory, and calls nothing of MPI. */
void connection_free(Connection *mpi);

/* Start and end the thread that finds out which ranks are lost. */
bool heartbeat_start(Communicator *comm, TurbidError *error);
void heartbeat_stop(Connection *mpi);
/* The watchdog kills this process after so many seconds unless it is set again, even if the process is
 * stopped or stuck in MPI: a launcher that tolerates faults would wait for it for ever. 0 disarms it. */
bool watchdog_create(Connection *mpi, TurbidError *error);
void watchdog_set(Connection *mpi, double seconds);

/* Both with the lock. The first is false if no message with that tag has arrived. */
bool probe(const Connection *mpi, int tag, MPI_Message *message, uint32_t *from);
void free_completed_sends(Connection *mpi);

#endif
