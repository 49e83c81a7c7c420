/* Heartbeats, on a thread of their own so that no work or file delays them. Rank 0 only answers: the ranks it
 * has given up then find it silent and end, and it sends little to the dead. */
#include "base/clock.h"
#include "parallel/mpi/connection.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static const struct timespec LOOK_INTERVAL = {.tv_nsec = 20000000};
enum { HEARTBEATS_PER_TIMEOUT = 8, TIMEOUTS_TO_WATCHDOG = 3 };

bool watchdog_create(Connection *mpi, TurbidError *error) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    return timer_create(CLOCK_MONOTONIC, &event, &mpi->watchdog) == 0 ||
           fail(error, "cannot create a timer: %s", strerror(errno));
}

void watchdog_set(Connection *mpi, double seconds) {
    timer_settime(mpi->watchdog, 0, &(struct itimerspec){.it_value = clock_time(seconds)}, NULL);
}

static void send_heartbeat(const Communicator *comm, uint32_t to) {
    MPI_Request request;
    if (MPI_Isend(NULL, 0, MPI_BYTE, (int)to, TAG_HEARTBEAT, comm->mpi->handle, &request) == MPI_SUCCESS)
        MPI_Request_free(&request);
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): nobody waits for a heartbeat to arrive */

static void listen(Communicator *comm) {
    MPI_Message message;
    for (uint32_t from; probe(comm->mpi, TAG_HEARTBEAT, &message, &from);) {
        MPI_Mrecv(NULL, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        liveness_hear(&comm->liveness, from, clock_seconds());
        if (comm->rank == 0 && !liveness_is_lost(&comm->liveness, from)) send_heartbeat(comm, from);
    }
}

static void *heartbeat_thread(void *context) {
    Communicator *comm = context;
    for (double last_heartbeat = 0; comm->mpi->heartbeat_runs; nanosleep(&LOOK_INTERVAL, NULL)) {
        watchdog_set(comm->mpi, TIMEOUTS_TO_WATCHDOG * comm->timeout);
        pthread_mutex_lock(&comm->mpi->lock);
        listen(comm);
        const double now = clock_seconds();
        liveness_look(&comm->liveness, now, comm->timeout);
        if (comm->rank != 0 && now > last_heartbeat + comm->timeout / HEARTBEATS_PER_TIMEOUT) {
            send_heartbeat(comm, 0);
            last_heartbeat = now;
        }
        pthread_mutex_unlock(&comm->mpi->lock);
    }
    return NULL;
}

bool heartbeat_start(Communicator *comm, TurbidError *error) {
    const bool is_root = comm->rank == 0;
    if (!liveness_create(&comm->liveness, is_root, is_root ? comm->size : 1, clock_seconds()))
        return fail(error, "out of memory");
    comm->mpi->heartbeat_runs = true;
    const int code = pthread_create(&comm->mpi->heartbeat, NULL, heartbeat_thread, comm);
    if (code) comm->mpi->heartbeat_runs = false;
    return !code || fail(error, "cannot start a thread: %s", strerror(code));
}

void heartbeat_stop(Connection *mpi) {
    if (atomic_exchange(&mpi->heartbeat_runs, false)) pthread_join(mpi->heartbeat, NULL);
}
