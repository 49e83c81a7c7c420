#include "parallel/mpi/reduce.h"

#include "parallel/mpi/connection.h"

/* MPI counts in 32 bits, and takes scratch memory of several times what one call reduces. */
enum { MOST_COUNTERS = 1 << 13, MOST_BLOCKS = 1 << 20 };

typedef struct {
    Communicator *comm;
    Sums *sums;
    MPI_Comm handle;
    bool is_root;
    MPI_Datatype type;
    MPI_Op add;
    uint64_t total;
    uint32_t count;
    uint64_t counters[MOST_COUNTERS];
    StoredSum values[MOST_COUNTERS];
} Reduction;

/* NOLINTBEGIN(readability-non-const-parameter): MPI_User_function has no const */
static void add_sums(void *from, void *into, int *count, MPI_Datatype *type) {
    (void)type;
    stored_sums_add(into, from, (size_t)*count);
}

static void unite_boxes(void *from, void *into, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++) box_unite((BoundingBox *)into + i, (const BoundingBox *)from + i);
}
/* NOLINTEND(readability-non-const-parameter) */

static void reduce_to_root(const Reduction *reduction, void *values, uint32_t count, MPI_Datatype type,
                           MPI_Op op) {
    const bool is_root = reduction->is_root;
    MPI_Reduce(is_root ? MPI_IN_PLACE : values, is_root ? values : NULL, (int)count, type, op, 0,
               reduction->handle);
    reduction->comm->last_step = reduction->comm->looks;
}

static BoundingBox united_box(const Reduction *reduction, const CounterGrid *grid) {
    MPI_Datatype type;
    MPI_Type_contiguous(2 * MAX_GRID_AXES, MPI_UINT32_T, &type);
    MPI_Type_commit(&type);
    MPI_Op unite;
    MPI_Op_create(unite_boxes, true, &unite);
    BoundingBox box = box_around(reduction->sums, grid);
    reduce_to_root(reduction, &box, 1, type, unite);
    MPI_Bcast(&box, 1, type, 0, reduction->handle);
    MPI_Op_free(&unite);
    MPI_Type_free(&type);
    return box;
}

static void unite_nonzero_blocks(const Reduction *reduction) {
    const Sums *sums = reduction->sums;
    const uint64_t blocks = sums->nonzero.blocks ? blocks_for(sums->counters) : 0;
    for (uint64_t first = 0; first < blocks; first += MOST_BLOCKS)
        MPI_Allreduce(MPI_IN_PLACE, sums->nonzero.blocks + first,
                      blocks - first < MOST_BLOCKS ? (int)(blocks - first) : MOST_BLOCKS, MPI_UINT8_T,
                      MPI_BOR, reduction->handle);
}

static void flush(Reduction *reduction) {
    reduce_to_root(reduction, reduction->values, reduction->count, reduction->type, reduction->add);
    for (uint32_t i = 0; reduction->is_root && i < reduction->count; i++)
        sums_add_at(reduction->sums, reduction->counters[i], reduction->values[i]);
    reduction->total += reduction->count;
    reduction->count = 0;
}

/* Rank 0 brings zeros, and adds what comes back. */
static void reduce_range(Reduction *reduction, uint64_t first, uint64_t end) {
    for (uint64_t counter = first; counter < end; counter++) {
        reduction->counters[reduction->count] = counter;
        reduction->values[reduction->count++] =
            reduction->is_root ? (StoredSum){0} : sums_at(reduction->sums, counter);
        if (reduction->count == MOST_COUNTERS) flush(reduction);
    }
}

static void reduce_nonzero(Reduction *reduction, uint64_t first, uint64_t end) {
    EACH_NONZERO_RUN(run, reduction->sums->nonzero, first, end) reduce_range(reduction, run.first, run.end);
}

static void reduce_grid(Reduction *reduction, const CounterGrid *grid) {
    const BoundingBox box = united_box(reduction, grid);
    EACH_NONZERO_RUN(run, reduction->sums->nonzero, grid->first, grid_end(grid)) {
        for (uint64_t counter = run.first; counter < run.end;) {
            const Range row = box_row(&box, grid, counter, &counter);
            reduce_range(reduction, row.first, row.end < run.end ? row.end : run.end);
        }
    }
}

static MPI_Datatype stored_sum_type(void) {
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){2, 1},
                           (MPI_Aint[]){offsetof(StoredSum, sum), offsetof(StoredSum, squares)},
                           (MPI_Datatype[]){MPI_UINT64_T, MPI_DOUBLE}, &type);
    MPI_Type_commit(&type);
    return type;
}

uint64_t comm_reduce(Communicator *comm, Sums *sums, const CounterGrid *grids, size_t grid_count) {
    if (comm->size == 1) return 0;
    pthread_mutex_lock(&comm->lock);
    comm->last_step = comm->looks;
    comm->is_reducing = true;
    Reduction reduction = {.comm = comm,
                           .sums = sums,
                           .handle = comm->mpi->handle,
                           .is_root = comm->rank == 0,
                           .type = stored_sum_type()};
    MPI_Op_create(add_sums, true, &reduction.add);
    unite_nonzero_blocks(&reduction);
    uint64_t done = 0;
    for (const CounterGrid *grid = grids; grid_count--; done = grid_end(grid++)) {
        reduce_nonzero(&reduction, done, grid->first);
        reduce_grid(&reduction, grid);
    }
    reduce_nonzero(&reduction, done, sums->counters);
    flush(&reduction);
    MPI_Op_free(&reduction.add);
    MPI_Type_free(&reduction.type);
    comm->is_reducing = false;
    pthread_mutex_unlock(&comm->lock);
    return reduction.total;
}
