/* Makes a communicator from one of MPI's. Nothing here changes the process or the caller's communicator. */
#include "parallel/mpi/connection.h"
#include "parallel/mpi/rounds.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

Communicator *connection_create(void (*disconnect)(Communicator *comm), TurbidError *error) {
    Communicator *comm = comm_open_alone(error);
    if (!comm) return NULL;
    comm->mpi = malloc(sizeof *comm->mpi);
    if (!comm->mpi) {
        error_set(error, TURBID_FAILED, "out of memory");
        comm_close(comm);
        return NULL;
    }
    *comm->mpi = (Connection){.handle = MPI_COMM_NULL};
    comm->disconnect = disconnect;
    return comm;
}

void connection_free(Connection *mpi) {
    mail_free(mpi);
    free(mpi);
}

/* Counts the ranks on this machine. A core that several of them may use is shared evenly between them. */
static void share_node(Communicator *comm) {
    MPI_Comm node;
    int ranks, place, users[CPU_SETSIZE];
    MPI_Comm_split_type(comm->mpi->handle, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &ranks);
    MPI_Comm_rank(node, &place);
    cpu_set_t mine;
    if (sched_getaffinity(0, sizeof mine, &mine) != 0) memset(&mine, 0xff, sizeof mine);
    for (size_t core = 0; core < CPU_SETSIZE; core++) users[core] = CPU_ISSET(core, &mine) != 0;
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
    MPI_Comm_free(&node);
    double cores = 0;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &mine)) cores += 1.0 / users[core];
    comm->node_size = (uint32_t)ranks;
    comm->rank_on_node = (uint32_t)place;
    comm->core_share = cores / CPU_COUNT(&mine);
}

bool connection_join(Communicator *comm, MPI_Comm parent, TurbidError *error) {
    int threading, is_inter, rank, size;
    MPI_Query_thread(&threading);
    /* Our threads call MPI, but never two at once. */
    if (threading < MPI_THREAD_SERIALIZED)
        return refuse(error, "MPI must be started with MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE");
    if (parent == MPI_COMM_NULL || MPI_Comm_test_inter(parent, &is_inter) != MPI_SUCCESS || is_inter)
        return refuse(error, "the communicator must be an intracommunicator that holds this process");
    MPI_Comm handle;
    if (MPI_Comm_dup(parent, &handle) != MPI_SUCCESS) return fail(error, "cannot duplicate the communicator");
    comm->mpi->handle = handle;
    /* A duplicate inherits its parent's handler, and our collective calls go unchecked. */
    MPI_Comm_set_errhandler(handle, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(handle, &rank);
    MPI_Comm_size(handle, &size);
    comm->rank = (uint32_t)rank;
    comm->size = (uint32_t)size;
    share_node(comm);
    return rounds_open(comm) || fail(error, "out of memory");
}

static bool is_mpi_running(void) {
    int has_started, has_ended;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started && !has_ended;
}

static void free_duplicate(Communicator *comm) {
    Connection *mpi = comm->mpi;
    if (mpi->handle != MPI_COMM_NULL && !mpi->is_abandoned && is_mpi_running()) {
        while (mpi->sending) mail_tidy(comm);
        MPI_Comm_free(&mpi->handle);
    }
    connection_free(mpi);
}

Communicator *comm_duplicate(int fortran_handle, TurbidError *error) {
    if (!is_mpi_running()) {
        error_set(error, TURBID_BAD_INPUT, "a communicator was given, but MPI is not running");
        return NULL;
    }
    Communicator *comm = connection_create(free_duplicate, error);
    if (!comm || connection_join(comm, MPI_Comm_f2c(fortran_handle), error)) return comm;
    comm_close(comm);
    return NULL;
}

void comm_abandon(Communicator *comm) {
    if (!comm->mpi) return;
    if (comm->rank != 0 && comm->is_cut_off) return; /* it has nobody left to tell */
    heartbeat_stop(comm->mpi);
    if (comm->is_fault_tolerant) watchdog_set(comm->mpi, 0);
    comm->mpi->is_abandoned = true;
    comm->rank = 0;
    comm->size = 1;
}
