/* Heartbeats, on a thread of their own so that no work or file delays them. Rank 0 only answers, so it sends
 * little to the dead. Its answer tells how far it has come. */
#include "base/clock.h"
#include "parallel/mpi/connection.h"
#include "parallel/mpi/rounds.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HEARTBEATS_PER_TIMEOUT = 8, TIMEOUTS_TO_WATCHDOG = 5 };

bool watchdog_create(Connection *mpi, TurbidError *error) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    return timer_create(CLOCK_MONOTONIC, &event, &mpi->watchdog) == 0 ||
           fail(error, "cannot create a timer: %s", strerror(errno));
}

void watchdog_set(Connection *mpi, double seconds) {
    timer_settime(mpi->watchdog, 0, &(struct itimerspec){.it_value = clock_time(seconds)}, NULL);
}

static void listen(Communicator *comm, Tag tag) {
    for (Mail mail; mail_take(comm, ANY_PEER, tag, ANY_ID, &mail); free(mail.body.data)) {
        if (comm->rank == 0) {
            mail_send(comm,
                      (Mail){mail.peer, TAG_HEARTBEAT, comm->root_progress, .note = comm->root_exchange});
        } else {
            comm->root_progress = mail.id;
            comm->root_exchange = mail.note;
        }
    }
}

/* The loss of a member costs its team all the work since the last save, so a member gets more time. */
static double longest_silence(const Communicator *comm) {
    return comm->timeout * (comm->rank != 0 ? TIMEOUTS_OF_PATIENCE : comm->has_team ? 2 : 1);
}

/* With the lock. */
static void beat(Communicator *comm, double *last_sent) {
    listen(comm, TAG_HEARTBEAT);
    if (comm->rank == 0) listen(comm, TAG_PING);
    if (comm->rank == 0) round_hear_votes(comm);
    mail_tidy(comm);
    const double now = clock_seconds();
    liveness_look(&comm->liveness, now, longest_silence(comm));
    if (comm->rank == 0) return;
    if (comm_losses(comm)) comm->is_cut_off = true;
    if (now < *last_sent + comm->timeout / HEARTBEATS_PER_TIMEOUT) return;
    mail_send(comm, (Mail){0, .tag = comm->is_cut_off ? TAG_PING : TAG_HEARTBEAT});
    *last_sent = now;
}

/* MPI_Reduce holds the lock, and never returns if a rank falls silent in it. */
static void end_if_stuck(const Communicator *comm) {
    if (!is_out_of_patience(comm, comm->last_step)) return;
    dprintf(STDERR_FILENO,
            "turbid: a rank fell silent while the sums were added; the same command resumes the run\n");
    raise(SIGKILL);
}

static void *heartbeat_thread(void *context) {
    Communicator *comm = context;
    const struct timespec interval = clock_time(LOOK_SECONDS);
    for (double last_sent = 0; comm->mpi->heartbeat_runs;) {
        comm->looks++;
        if (comm->is_fault_tolerant) watchdog_set(comm->mpi, TIMEOUTS_TO_WATCHDOG * comm->timeout);
        const struct timespec until = clock_time(clock_seconds() + LOOK_SECONDS);
        if (pthread_mutex_clocklock(&comm->lock, CLOCK_MONOTONIC, &until) != 0) {
            if (comm->is_reducing) end_if_stuck(comm);
            continue;
        }
        if (comm->rank == 0 ? !comm->is_cut_off : !comm_losses(comm)) beat(comm, &last_sent);
        pthread_mutex_unlock(&comm->lock);
        nanosleep(&interval, NULL);
    }
    return NULL;
}

bool heartbeat_start(Communicator *comm, TurbidError *error) {
    if (comm->size == 1) return true;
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
