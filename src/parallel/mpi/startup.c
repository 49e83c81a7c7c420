/* Starts and ends MPI for a program's main. These are the only calls here that affect the whole process. */
#include "parallel/mpi/connection.h"
#include "parallel/mpi/launcher_binding.h"
#include "parallel/mpi/launcher_join.h"

#include <signal.h>
#include <stdio.h>

/* Seconds. No heartbeat runs while MPI ends, which can hang if a rank dies then. */
static const double LONGEST_END = 20, END_PER_RANK = 0.01;
static const struct timespec PAUSE = {.tv_nsec = 300000000};

static bool start_mpi(Launcher launcher, const char *build, Communicator *comm, TurbidError *error) {
    TRY(launcher_join(launcher, build, comm, error));
    if (!comm->is_fault_tolerant) return heartbeat_start(comm, error);
    signal(SIGPIPE, SIG_IGN); /* a socket to a dead rank raises it */
    MPI_Comm_set_errhandler(comm->mpi->handle, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    return heartbeat_start(comm, error);
}

/* MPI_Finalize or the launcher would wait for the silent ranks. The pause lets the launcher pass on what has
 * been printed. */
static void end_job(const Communicator *comm) {
    fflush(NULL);
    nanosleep(&PAUSE, NULL);
    MPI_Abort(MPI_COMM_WORLD, (int)comm->last_status);
}

/* The duplicate is left to MPI_Finalize, because MPI_Comm_free is collective and ranks may be lost. */
static void end_mpi(Communicator *comm) {
    Connection *mpi = comm->mpi;
    /* A plain launcher would end the job with this rank, so it stays for as long as rank 0 answers. */
    while (comm->is_cut_off && comm->rank != 0 && !comm->is_fault_tolerant && mpi->heartbeat_runs &&
           !comm_losses(comm))
        nanosleep(&PAUSE, NULL);
    heartbeat_stop(mpi);
    if (!mpi->is_abandoned) watchdog_set(mpi, LONGEST_END + END_PER_RANK * comm->size);
    if (!mpi->is_abandoned && !comm->is_cut_off) {
        if (comm->rank == 0 && comm->round && !comm->were_all_present) end_job(comm);
        UNCHECKED(MPI_Finalize());
    }
    connection_free(mpi);
}

Communicator *comm_join_job(const char *build, TurbidError *error) {
    const Launcher launcher = launcher_find();
    binding_undo_default();
    if (launcher.size == 1) return comm_open_alone(error);
    Communicator *comm = connection_create(end_mpi, error);
    if (!comm || start_mpi(launcher, build, comm, error)) return comm;
    comm_abandon(comm);
    comm_close(comm);
    return NULL;
}
