/* Starts and ends MPI for a program's main. These are the only calls here that affect the whole process. */
#include "parallel/mpi/connection.h"
#include "parallel/mpi/launcher_binding.h"
#include "parallel/mpi/launcher_join.h"

#include <signal.h>

/* Seconds. No heartbeat runs while MPI ends, which can hang if a rank dies then. */
static const double LONGEST_END = 20;

static bool start_mpi(Launcher launcher, const char *build, Communicator *comm, TurbidError *error) {
    TRY(launcher_join(launcher, build, comm, error));
    if (!comm->is_fault_tolerant) return true;
    signal(SIGPIPE, SIG_IGN); /* a socket to a dead rank raises it */
    TRY(watchdog_create(comm->mpi, error));
    MPI_Comm_set_errhandler(comm->mpi->handle, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    return heartbeat_start(comm, error);
}

/* The duplicate is left to MPI_Finalize, because MPI_Comm_free is collective and ranks may be lost. */
static void end_mpi(Communicator *comm) {
    Connection *mpi = comm->mpi;
    heartbeat_stop(mpi);
    if (comm->is_fault_tolerant) watchdog_set(mpi, LONGEST_END);
    const bool has_lost_root = comm->rank != 0 && comm_losses(comm);
    if (!mpi->is_abandoned && !has_lost_root) {
        free_completed_sends(mpi);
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
