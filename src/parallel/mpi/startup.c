/* Starts and ends MPI for a program's main. These are the only calls here that affect the whole process. */
#include "parallel/mpi/connection.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
/* Looking through what Open MPI leaks as it starts takes a second. */
#define UNCHECKED(call) (__lsan_disable(), (call), __lsan_enable())
#else
#define UNCHECKED(call) (call)
#endif

/* Seconds. No heartbeat runs while MPI starts or ends, and either can hang if a rank dies then. */
static const double LONGEST_START = 300, LONGEST_END = 20;

static bool is_switched_on(const char *variable) {
    const char *value = getenv(variable);
    return value && (strcmp(value, "1") == 0 || strcmp(value, "true") == 0);
}

/* These are set by --enable-recovery in Open MPI 4, and by --with-ft ulfm in Open MPI 5. */
static bool launcher_tolerates_faults(void) {
    return is_switched_on("OMPI_MCA_orte_enable_recovery") || is_switched_on("OMPI_MCA_mpi_ft_enable");
}

static bool prepare_for_faults(Communicator *comm, TurbidError *error) {
    setenv("OMPI_MCA_async_mpi_finalize", "1", true); /* or MPI_Finalize waits for the dead */
    signal(SIGPIPE, SIG_IGN);                         /* a socket to a dead rank raises it */
    TRY(watchdog_create(comm->mpi, error));
    watchdog_set(comm->mpi, LONGEST_START);
    comm->is_fault_tolerant = true;
    return true;
}

static bool start_mpi(Communicator *comm, TurbidError *error) {
    if (launcher_tolerates_faults()) TRY(prepare_for_faults(comm, error));
    int threading;
    UNCHECKED(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading));
    if (threading < MPI_THREAD_SERIALIZED) return fail(error, "this MPI library does not support threads");
    TRY(connection_join(comm, MPI_COMM_WORLD, error));
    if (!comm->is_fault_tolerant) return true;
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

Communicator *comm_start_mpi(TurbidError *error) {
    if (!is_launched()) return open_only_task("use srun --mpi=pmix, or mpirun", error);
    Communicator *comm = connection_create(end_mpi, error);
    if (!comm || start_mpi(comm, error)) return comm;
    comm_abandon(comm);
    comm_close(comm);
    return NULL;
}
