/* For `make MPICC=`, in place of the files that call MPI: every communicator is one process alone. */
#include "parallel/mpi/launcher.h"
#include "parallel/mpi/point_to_point.h"
#include "parallel/mpi/reduce.h"
#include "parallel/mpi/state.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

Communicator *comm_join_job(const char *build, TurbidError *error) {
    const Launcher launcher = launcher_find();
    if (launcher.size == 1) return comm_open_alone(error);
    error_set(error, TURBID_BAD_INPUT,
              "%s started these ranks, but turbid was built without MPI, so each would run the whole scene: "
              "start it as one process, or build it with MPI",
              launcher.name);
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
