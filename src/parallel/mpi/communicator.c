/* What a communicator does without calling MPI. */
#include "parallel/mpi/rounds.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

Communicator *comm_open_alone(TurbidError *error) {
    Communicator *comm = malloc(sizeof *comm);
    if (comm)
        *comm = (Communicator){.size = 1,
                               .node_size = 1,
                               .core_share = 1,
                               .timeout = DEFAULT_RANK_TIMEOUT,
                               .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    else
        error_set(error, TURBID_FAILED, "out of memory");
    return comm;
}

void comm_close(Communicator *comm) {
    if (comm->mpi) comm->disconnect(comm);
    rounds_close(comm);
    team_dissolve(comm);
    liveness_free(&comm->liveness);
    free(comm);
}

uint32_t comm_rank(const Communicator *comm) { return comm->rank; }
uint32_t comm_size(const Communicator *comm) { return comm->size; }
uint32_t comm_rank_on_node(const Communicator *comm) { return comm->rank_on_node; }
uint32_t comm_node_size(const Communicator *comm) { return comm->node_size; }

uint32_t comm_default_threads(const Communicator *comm) {
    const char *asked = getenv("OMP_NUM_THREADS");
    if (asked && *asked) return (uint32_t)omp_get_max_threads();
    return (uint32_t)fmax(1, omp_get_num_procs() * comm->core_share + 1e-6);
}

bool comm_is_fault_tolerant(const Communicator *comm) { return comm->is_fault_tolerant && comm->size > 1; }
void comm_set_timeout(Communicator *comm, double seconds) { comm->timeout = seconds; }
void comm_set_warner(Communicator *comm, Warner warner) { comm->warner = warner; }
uint32_t comm_losses(const Communicator *comm) { return comm->liveness.silent_count; }
uint64_t comm_changes(const Communicator *comm) { return comm->liveness.changes; }
bool comm_is_cut_off(const Communicator *comm) { return comm->is_cut_off; }

bool comm_is_silent(const Communicator *comm, uint32_t rank) {
    return comm->is_cut_off || liveness_is_silent(&comm->liveness, rank);
}

bool comm_reports_errors(const Communicator *comm) {
    return comm->rank == 0 || (comm->rank == 1 && comm->is_cut_off);
}
