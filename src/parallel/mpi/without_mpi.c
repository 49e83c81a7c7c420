/* For `make MPICC=`, in place of the files that call MPI: every communicator is one process alone. */
#include "parallel/mpi/point_to_point.h"
#include "parallel/mpi/reduce.h"
#include "parallel/mpi/state.h"

#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

#define ADVICE "this turbid was built without MPI, so start it as one process, or build it with MPI"

Communicator *comm_start_mpi(TurbidError *error) {
    /* Open MPI and MPICH tell the size of the job. */
    const char *ranks = getenv("OMPI_COMM_WORLD_SIZE");
    if (!ranks) ranks = getenv("PMI_SIZE");
    if (!ranks) ranks = getenv("SLURM_STEP_NUM_TASKS");
    if (!is_launched() || (ranks && strcmp(ranks, "1") == 0)) return open_only_task(ADVICE, error);
    error_set(error, TURBID_BAD_INPUT, "each rank would run the whole scene: " ADVICE);
    return NULL;
}

Communicator *comm_duplicate(int fortran_handle, TurbidError *error) {
    error_set(error, TURBID_BAD_INPUT, "a communicator was given, but this turbid was built without MPI");
    return NULL;
}

void comm_abandon(Communicator *comm) {}

/* With one rank, a collective call finds everything in place. */
bool comm_agree(Communicator *comm, bool ok, TurbidError *error) { return ok; }
bool comm_broadcast(Communicator *comm, void *bytes, size_t size, TurbidError *error) { return true; }
uint64_t comm_reduce(Communicator *comm, Sums *sums, const CounterGrid *grids, size_t grid_count) {
    return 0;
}
void broadcast_from(const Communicator *comm, uint32_t root, void *bytes, size_t size) {}
void gather_parts(const Communicator *comm, const void *own, void *all, Partition parts) {}
void scatter_parts(const Communicator *comm, const void *all, void *own, Partition parts) {}

void exchange_parts(const Communicator *comm, const void *sent, Partition sent_parts, void *received,
                    Partition received_parts) {
    memcpy(received, sent, (size_t)*sent_parts.lengths);
}

void exchange_equal_parts(const Communicator *comm, const void *sent, void *received, int32_t size) {
    memcpy(received, sent, (size_t)size);
}

/* There is no other rank to talk to. */
bool comm_send(Communicator *comm, uint32_t to, const void *bytes, size_t size) { return false; }
bool comm_receive(Communicator *comm, uint32_t from, void *bytes, size_t size) { return false; }
bool comm_try_receive(Communicator *comm, void *bytes, size_t size) { return false; }
bool comm_send_nonblocking(Communicator *comm, uint32_t to, const void *bytes, size_t size,
                           TurbidError *error) {
    return fail(error, "there is no other rank");
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
