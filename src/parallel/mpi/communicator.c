#include "parallel/mpi/state.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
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

/* No heartbeat runs while MPI starts or ends, and either can hang if a rank dies then. */
static const double LONGEST_START = 300, LONGEST_END = 20;

Communicator *comm_open_alone(TurbidError *error) {
    Communicator *comm = malloc(sizeof *comm);
    if (comm)
        *comm = (Communicator){.size = 1,
                               .node_size = 1,
                               .core_share = 1,
                               .timeout = DEFAULT_RANK_TIMEOUT,
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    else
        error_set(error, TURBID_FAILED, "out of memory");
    return comm;
}

/* A core that several ranks may use is shared evenly between them. */
static void gratings_node(Communicator *comm) {
    MPI_Comm node;
    int ranks, place, users[CPU_SETSIZE];
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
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

static bool is_switched_on(const char *variable) {
    const char *value = getenv(variable);
    return value && (strcmp(value, "1") == 0 || strcmp(value, "true") == 0);
}

static bool prepare_to_survive(Communicator *comm, TurbidError *error) {
    /* Set by --enable-recovery in Open MPI 4, and by --with-ft ulfm in Open MPI 5. */
    comm->survives =
        is_switched_on("OMPI_MCA_orte_enable_recovery") || is_switched_on("OMPI_MCA_mpi_ft_enable");
    if (!comm->survives) return true;
    setenv("OMPI_MCA_async_mpi_finalize", "1", true); /* or MPI_Finalize waits for the dead */
    signal(SIGPIPE, SIG_IGN);                         /* a socket to a dead rank raises it */
    if (!watchdog_create(comm, error)) return false;
    watchdog_set(comm, LONGEST_START);
    return true;
}

static bool join(Communicator *comm, TurbidError *error) {
    int threading, rank, size;
    if (!prepare_to_survive(comm, error)) return false;
    UNCHECKED(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading));
    if (threading < MPI_THREAD_SERIALIZED) return fail(error, "this MPI library does not support threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    comm->uses_mpi = true;
    comm->rank = (uint32_t)rank;
    comm->size = (uint32_t)size;
    gratings_node(comm);
    if (!comm->survives) return true;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    return heartbeat_start(comm, error);
}

/* Tasks that MPI cannot connect would each run the whole scene into the same file. */
static bool check_is_only_task(TurbidError *error) {
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    return !tasks || strcmp(tasks, "1") == 0 ||
           refuse(error, "srun started %s tasks without MPI support: use srun --mpi=pmix, or mpirun", tasks);
}

Communicator *comm_open(TurbidError *error) {
    Communicator *comm = comm_open_alone(error);
    const bool is_launched = getenv("PMIX_RANK") || getenv("PMI_RANK");
    if (comm && (is_launched ? join(comm, error) : check_is_only_task(error))) return comm;
    free(comm);
    return NULL;
}

static void free_parcels(Parcel *parcel) {
    for (Parcel *next; parcel; parcel = next) {
        next = parcel->next;
        free(parcel);
    }
}

void comm_close(Communicator *comm) {
    heartbeat_stop(comm);
    if (comm->survives) watchdog_set(comm, LONGEST_END);
    if (comm->uses_mpi && (comm->rank == 0 || !comm_losses(comm))) {
        forget_delivered(comm);
        UNCHECKED(MPI_Finalize());
    }
    free_parcels(comm->in_transit);
    free_parcels(comm->stranded);
    free(comm->spare);
    liveness_free(&comm->liveness);
    free(comm);
}

void comm_abandon(Communicator *comm) {
    if (comm->rank != 0 && comm_losses(comm)) return; /* it has nobody left to tell */
    heartbeat_stop(comm);
    if (comm->survives) watchdog_set(comm, 0);
    comm->uses_mpi = false;
    comm->rank = 0;
    comm->size = 1;
}

bool launcher_continues_before_killing(void) { return getenv("OMPI_COMM_WORLD_RANK") != NULL; }

uint32_t comm_rank(const Communicator *comm) { return comm->rank; }
uint32_t comm_size(const Communicator *comm) { return comm->size; }
uint32_t comm_rank_on_node(const Communicator *comm) { return comm->rank_on_node; }
uint32_t comm_node_size(const Communicator *comm) { return comm->node_size; }

uint32_t comm_default_threads(const Communicator *comm) {
    const char *asked = getenv("OMP_NUM_THREADS");
    if (asked && *asked) return (uint32_t)omp_get_max_threads();
    return (uint32_t)fmax(1, omp_get_num_procs() * comm->core_share + 1e-6);
}

bool comm_is_fault_tolerant(const Communicator *comm) { return comm->survives && comm->size > 1; }
void comm_set_timeout(Communicator *comm, double seconds) { comm->timeout = seconds; }
uint32_t comm_losses(const Communicator *comm) { return comm->liveness.lost_count; }
uint32_t comm_loss(const Communicator *comm, uint32_t number) { return comm->liveness.lost[number]; }
bool comm_reports_errors(const Communicator *comm) {
    return comm->rank == 0 || (comm->rank == 1 && comm_losses(comm));
}
