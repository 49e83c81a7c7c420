/* What a communicator does without calling MPI. */
#include "parallel/mpi/state.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

Communicator *comm_open_alone(TurbidError *error) {
    Communicator *comm = malloc(sizeof *comm);
    if (comm)
        *comm = (Communicator){.size = 1, .node_size = 1, .core_share = 1, .timeout = DEFAULT_RANK_TIMEOUT};
    else
        error_set(error, TURBID_FAILED, "out of memory");
    return comm;
}

void comm_close(Communicator *comm) {
    if (comm->mpi) comm->disconnect(comm);
    liveness_free(&comm->liveness);
    free(comm);
}

bool is_launched(void) { return getenv("PMIX_RANK") || getenv("PMI_RANK"); }

Communicator *open_only_task(const char *advice, TurbidError *error) {
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    if (!tasks || strcmp(tasks, "1") == 0) return comm_open_alone(error);
    error_set(error, TURBID_BAD_INPUT, "srun started %s tasks without MPI support: %s", tasks, advice);
    return NULL;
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
uint32_t comm_losses(const Communicator *comm) { return comm->liveness.lost_count; }
uint32_t comm_loss(const Communicator *comm, uint32_t number) { return comm->liveness.lost[number]; }
bool comm_reports_errors(const Communicator *comm) {
    return comm->rank == 0 || (comm->rank == 1 && comm_losses(comm));
}
