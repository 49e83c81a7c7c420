/* What a communicator holds of MPI, for the files that call it. */
#ifndef TURBID_PARALLEL_MPI_CONNECTION_H
#define TURBID_PARALLEL_MPI_CONNECTION_H

#include "parallel/mpi/state.h"

#include <mpi.h>
#include <pthread.h>

typedef struct Connection {
    MPI_Comm handle; /* our own duplicate */
    bool is_abandoned;

    struct Envelope *sending, *receiving; /* the messages under way, under the communicator's lock */

    /* Only after comm_start_mpi. */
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

/* Start and end the thread that finds out which ranks are silent. */
bool heartbeat_start(Communicator *comm, TurbidError *error);
void heartbeat_stop(Connection *mpi);
/* The watchdog kills this process after so many seconds unless it is set again, even if the process is
 * stopped or stuck in MPI: a launcher that tolerates faults would wait for it for ever. 0 disarms it. */
bool watchdog_create(Connection *mpi, TurbidError *error);
void watchdog_set(Connection *mpi, double seconds);

/* Frees the messages under way, and calls nothing of MPI. */
void mail_free(Connection *mpi);

#endif
