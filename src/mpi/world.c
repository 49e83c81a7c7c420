#include "mpi/state.h"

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

World *world_open_alone(TurbidError *error) {
    World *world = malloc(sizeof *world);
    if (world)
        *world = (World){.size = 1,
                         .node_size = 1,
                         .core_share = 1,
                         .timeout = DEFAULT_RANK_TIMEOUT,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    else
        error_set(error, TURBID_FAILED, "out of memory");
    return world;
}

/* A core that several ranks may use is shared evenly between them. */
static void survey_node(World *world) {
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
    world->node_size = (uint32_t)ranks;
    world->rank_on_node = (uint32_t)place;
    world->core_share = cores / CPU_COUNT(&mine);
}

static bool is_switched_on(const char *variable) {
    const char *value = getenv(variable);
    return value && (strcmp(value, "1") == 0 || strcmp(value, "true") == 0);
}

static bool prepare_to_survive(World *world, TurbidError *error) {
    /* Set by --enable-recovery in Open MPI 4, and by --with-ft ulfm in Open MPI 5. */
    world->survives =
        is_switched_on("OMPI_MCA_orte_enable_recovery") || is_switched_on("OMPI_MCA_mpi_ft_enable");
    if (!world->survives) return true;
    setenv("OMPI_MCA_async_mpi_finalize", "1", true); /* or MPI_Finalize waits for the dead */
    signal(SIGPIPE, SIG_IGN);                         /* a socket to a dead rank raises it */
    if (!fence_create(world, error)) return false;
    fence_set(world, LONGEST_START);
    return true;
}

static bool join(World *world, TurbidError *error) {
    int threading, rank, size;
    if (!prepare_to_survive(world, error)) return false;
    UNCHECKED(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading));
    if (threading < MPI_THREAD_SERIALIZED) return fail(error, "this MPI library does not support threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    world->uses_mpi = true;
    world->rank = (uint32_t)rank;
    world->size = (uint32_t)size;
    survey_node(world);
    if (!world->survives) return true;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    return pulse_start(world, error);
}

/* Tasks that MPI cannot connect would each run the whole scene into the same file. */
static bool check_is_only_task(TurbidError *error) {
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    return !tasks || strcmp(tasks, "1") == 0 ||
           refuse(error, "srun started %s tasks without MPI support: use srun --mpi=pmix, or mpirun", tasks);
}

World *world_open(TurbidError *error) {
    World *world = world_open_alone(error);
    const bool is_launched = getenv("PMIX_RANK") || getenv("PMI_RANK");
    if (world && (is_launched ? join(world, error) : check_is_only_task(error))) return world;
    free(world);
    return NULL;
}

static void free_parcels(Parcel *parcel) {
    for (Parcel *next; parcel; parcel = next) {
        next = parcel->next;
        free(parcel);
    }
}

void world_close(World *world) {
    pulse_stop(world);
    if (world->survives) fence_set(world, LONGEST_END);
    if (world->uses_mpi && (world->rank == 0 || !world_losses(world))) {
        forget_delivered(world);
        UNCHECKED(MPI_Finalize());
    }
    free_parcels(world->in_transit);
    free_parcels(world->stranded);
    free(world->spare);
    liveness_free(&world->liveness);
    free(world);
}

void world_abandon(World *world) {
    if (world->rank != 0 && world_losses(world)) return; /* it has nobody left to tell */
    pulse_stop(world);
    if (world->survives) fence_set(world, 0);
    world->uses_mpi = false;
    world->rank = 0;
    world->size = 1;
}

bool launcher_continues_before_killing(void) { return getenv("OMPI_COMM_WORLD_RANK") != NULL; }

uint32_t world_rank(const World *world) { return world->rank; }
uint32_t world_size(const World *world) { return world->size; }
uint32_t world_rank_on_node(const World *world) { return world->rank_on_node; }
uint32_t world_node_size(const World *world) { return world->node_size; }

uint32_t world_default_threads(const World *world) {
    const char *asked = getenv("OMP_NUM_THREADS");
    if (asked && *asked) return (uint32_t)omp_get_max_threads();
    return (uint32_t)fmax(1, omp_get_num_procs() * world->core_share + 1e-6);
}

bool world_survives(const World *world) { return world->survives && world->size > 1; }
void world_set_timeout(World *world, double seconds) { world->timeout = seconds; }
uint32_t world_losses(const World *world) { return world->liveness.lost_count; }
uint32_t world_loss(const World *world, uint32_t number) { return world->liveness.lost[number]; }
bool world_speaks(const World *world) {
    return world->rank == 0 || (world->rank == 1 && world_losses(world));
}
