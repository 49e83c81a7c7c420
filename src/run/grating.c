/* Solves the points of a grating's sweep, as items of the engine. */
#include "base/memory.h"
#include "run/broadcast.h"
#include "run/runner.h"

#include <stdlib.h>

static const uint64_t MOST_TABLE_MEMORY = UINT64_C(2) << 30, USUAL_FOLDER_BYTES = UINT64_C(1) << 30;
/* A solution that takes less memory has fewer than 150 rows, and looks at `cut` many times a second. */
static const uint64_t QUICK_BYTES = UINT64_C(4) << 20;

/* What the solutions of one rank share. An abandoned solution may use it after the run, so it counts its
 * owners. */
typedef struct {
    atomic_uint owners;
    ModeTable *table;
    MemoryBudget memory;
    uint32_t threads_each;
} Workspace;

typedef struct {
    const GratingSweep *gratings;
    Workspace *workspace;
    Background *background; /* the caller's, or else `own_background` */
    Background own_background;
} Solver;

/* One point, and the outcome of solving it. */
typedef struct {
    Workspace *workspace;
    Grating grating;
    SolverMeans means;
    Diffraction diffraction;
    Truncation truncation;
    TurbidError error;
    bool is_solved;
    Efficiency orders[];
} Point;

static void workspace_release(Workspace *workspace) {
    if (!workspace || --workspace->owners) return;
    mode_table_close(workspace->table);
    free(workspace);
}

static Point *point_create(const Solver *solver) {
    const OrderBox box = solver->gratings->box;
    Point *point = calloc(1, sizeof *point + box_orders(box) * sizeof(Efficiency));
    if (!point) return NULL;
    Workspace *workspace = point->workspace = solver->workspace;
    workspace->owners++;
    point->means = (SolverMeans){.table = workspace->table, .threads = workspace->threads_each};
    point->diffraction = (Diffraction){.box = box, .orders = point->orders};
    return point;
}

static void point_free(void *context) {
    Point *point = context;
    grating_free(&point->grating);
    workspace_release(point->workspace);
    free(point);
}

static void point_solve(void *context, const atomic_bool *cut) {
    Point *point = context;
    point->means.cut = cut;
    point->is_solved = grating_converge(&point->grating, point->means, &point->diffraction,
                                        &point->truncation, &point->error);
}

/* False if the point was abandoned, and now belongs to the background. */
static bool solve_or_abandon(const Solver *solver, Point *point, const atomic_bool *cut) {
    if (solver_bytes(&point->grating, 1) < QUICK_BYTES) {
        point_solve(point, cut);
        return true;
    }
    /* A wait for memory heeds no stop, so only a background task may wait. */
    point->means.memory = &point->workspace->memory;
    return background_run(solver->background, (BackgroundTask){point, point_solve, point_free}, cut);
}

/* Job.run, for one item at a time. */
static uint64_t solve_item(const void *context, Range items, Batch *batch, const atomic_bool *cut) {
    const Solver *solver = context;
    const GratingSweep *gratings = solver->gratings;
    if (*cut) return items.first;
    Point *point = point_create(solver);
    if (!point) {
        error_set(&batch->failure, TURBID_FAILED, "out of memory");
        return items.end;
    }
    const uint64_t number = gratings_point(gratings, items.first);
    if (grating_input_point(gratings->input, number, &point->grating, &point->error) &&
        !solve_or_abandon(solver, point, cut))
        return items.first;
    const bool was_cut = !point->is_solved && *cut;
    if (point->is_solved)
        gratings_deposit(&point->diffraction, point->truncation, batch);
    else if (!was_cut)
        batch->failure = point->error;
    point_free(point);
    return was_cut ? items.first : items.end;
}

static bool broadcast(Communicator *comm, Result *result, TurbidError *error) {
    if (comm_rank(comm) == 0)
        return text_broadcast(comm, &result->gratings.text, error) && comm_agree(comm, true, error);
    char *text = NULL;
    bool ok = text_broadcast(comm, &text, error);
    if (ok) {
        GratingInput *input = grating_input_read_stored("grating", text, error);
        ok = comm_agree(comm, gratings_create(input, &result->gratings, error), error);
    }
    free(text);
    return ok;
}

static bool create_solver(Run *run, TurbidError *error) {
    Solver *solver = run->state = calloc(1, sizeof *solver);
    if (solver) solver->workspace = calloc(1, sizeof *solver->workspace);
    if (!solver || !solver->workspace) return fail(error, "out of memory");
    solver->gratings = &run->result->gratings;
    solver->background = run->options.background ? run->options.background : &solver->own_background;
    solver->workspace->owners = 1;
    return true;
}

/* Threads take a point each, unless there are too few points: then they share the slices of one. */
static void divide_threads(Run *run, Workspace *workspace) {
    const uint32_t threads = run->options.threads ? run->options.threads : comm_default_threads(run->comm);
    const uint64_t points = run->result->gratings.points;
    const bool shares_points = points <= comm_size(run->comm);
    run->plan.threads = shares_points ? 1 : (uint32_t)(points < threads ? points : threads);
    workspace->threads_each = shares_points ? threads : 1;
    run->metadata.summary.threads = (uint64_t)run->plan.threads * workspace->threads_each;
}

/* On rank 0, `point_bytes` gets the most memory that one point is sure to need. */
static bool check(Run *run, uint64_t *point_bytes, TurbidError *error) {
    if (run->options.target.precision > 0 || run->options.first_photon)
        return refuse(error, "a grating runs no photons, so it takes neither " OPTION(
                                 "precision") " nor " OPTION("first-photon"));
    TRY(check_thread_count(run->options.threads, error));
    TRY(create_solver(run, error));
    Workspace *workspace = ((Solver *)run->state)->workspace;
    divide_threads(run, workspace);
    TRY(solver_open(error));
    return comm_rank(run->comm) != 0 ||
           gratings_check(&run->result->gratings, workspace->threads_each, point_bytes, error);
}

/* The table of eigenmodes gets a quarter of what the sums and one solution on each thread leave. */
static bool divide_memory(Run *run, uint64_t point_bytes, TurbidError *error) {
    Workspace *workspace = ((Solver *)run->state)->workspace;
    const uint32_t workers = run->plan.threads;
    const uint64_t room = memory_per_rank(memory_room(""), comm_node_size(run->comm));
    const double solving = (double)point_bytes * workers;
    const double keeping = (double)gratings_counters(&run->result->gratings) * sizeof(CounterSum) *
                           (comm_is_fault_tolerant(run->comm) ? 2 : 1);
    if (solving + keeping > (double)room)
        return refuse(error,
                      "the orders need %.3g GiB of memory on %u thread%s, and the efficiencies %.3g GiB, but "
                      "a rank has %s; use fewer orders, threads or points",
                      solving / 0x1p30, workers, workers == 1 ? "" : "s", keeping / 0x1p30,
                      byte_text(room).text);
    const uint64_t spare = (room - (uint64_t)(solving + keeping)) / 4;
    ModeTableOptions table = run->options.modes;
    table.memory_bytes = spare < MOST_TABLE_MEMORY ? spare : MOST_TABLE_MEMORY;
    if (!table.folder_bytes) table.folder_bytes = USUAL_FOLDER_BYTES;
    table.warner = run->options.warner;
    workspace->memory = (MemoryBudget)MEMORY_BUDGET(room - (uint64_t)keeping - table.memory_bytes);
    if (table.is_off) return true;
    workspace->table = mode_table_open(table);
    return workspace->table || fail(error, "out of memory");
}

static bool prepare(Run *run, TurbidError *error) {
    Communicator *comm = run->comm;
    GratingSweep *gratings = &run->result->gratings;
    uint64_t point_bytes = 0;
    const bool is_sound = check(run, &point_bytes, error);
    if (!comm_agree(comm, is_sound, error) || !is_sound) return false;
    TRY(comm_broadcast(comm, &gratings->box, sizeof gratings->box, error));
    TRY(comm_broadcast(comm, &point_bytes, sizeof point_bytes, error));
    gratings->has_box = true;
    TRY(comm_agree(comm, divide_memory(run, point_bytes, error), error));
    run->job = (Job){.counters = gratings_width(gratings),
                     .context = run->state,
                     .run = solve_item,
                     .part_items = 1,
                     .affinity = gratings->affinity};
    return comm_agree(comm, sums_create_some(&run->accumulator.sums, gratings_counters(gratings), 0, error),
                      error);
}

static void release(Run *run) {
    Solver *solver = run->state;
    if (!solver) return;
    background_wait(&solver->own_background);
    workspace_release(solver->workspace);
    free(solver);
}

const Runner GRATING_RUNNER = {.broadcast = broadcast, .prepare = prepare, .release = release};
