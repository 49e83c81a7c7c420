/* For `make MPICC=`, in place of the files that call MPI: every communicator is one process alone. */
#include "parallel/mpi/launcher.h"
#include "parallel/mpi/mail.h"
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

/* There is no other rank. */
uint64_t comm_reduce(Communicator *comm, Sums *sums, const CounterGrid *grids, size_t grid_count) {
    return 0;
}
void mail_send(Communicator *comm, Mail mail) {}
bool mail_take(Communicator *comm, uint32_t from, Tag tag, uint64_t id, Mail *mail) { return false; }
bool mail_is_pending(Communicator *comm, Tag tag, uint64_t id) { return false; }

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
