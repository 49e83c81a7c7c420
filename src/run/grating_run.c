#include "run/grating_run.h"

#include "base/background.h"
#include "base/memory.h"
#include "run/broadcast.h"
#include "run/conclude.h"

#include <stdio.h>
#include <stdlib.h>

static const uint64_t MOST_TABLE_MEMORY = UINT64_C(2) << 30;
/* A solution that takes less memory has fewer than 150 rows, and looks at `cut` many times a second. */
static const uint64_t QUICK_BYTES = UINT64_C(4) << 20;

typedef struct {
    const GratingSweep *gratings;
    ModeTable *table;
    MemoryBudget *memory;
    uint32_t workers, threads_each;
} Solver;

/* Threads take a point each, unless there are too few points: then they share the slices of one. */
static Solver solver_for(const Communicator *comm, const GratingSweep *gratings, const RunOptions *options) {
    const uint32_t threads = run_threads(comm, options);
    if (gratings->points <= comm_size(comm)) return (Solver){gratings, NULL, NULL, 1, threads};
    return (Solver){gratings, NULL, NULL, gratings->points < threads ? (uint32_t)gratings->points : threads,
                    1};
}

/* It holds nothing of the grating sweep, which it may outlive. */
typedef struct {
    Grating grating;
    SolverMeans means;
    Diffraction diffraction;
    Truncation truncation;
    TurbidError error;
    bool is_solved;
    Efficiency orders[];
} Point;

static void point_solve(void *context, const atomic_bool *cut) {
    Point *point = context;
    point->means.cut = cut;
    point->is_solved = grating_converge(&point->grating, point->means, &point->diffraction,
                                        &point->truncation, &point->error);
}

static void point_free(void *context) {
    grating_free(&((Point *)context)->grating);
    free(context);
}

static uint64_t solve_item(const void *context, Range items, Batch *batch, const atomic_bool *cut) {
    const Solver *solver = context;
    const GratingSweep *gratings = solver->gratings;
    if (*cut) return items.first;
    Point *point = calloc(1, sizeof *point + box_orders(gratings->box) * sizeof(Efficiency));
    if (!point) {
        error_set(&batch->failure, TURBID_FAILED, "out of memory");
        return items.end;
    }
    point->means = (SolverMeans){solver->table, NULL, solver->threads_each, NULL};
    point->diffraction = (Diffraction){.box = gratings->box, .orders = point->orders};
    if (grating_input_point(gratings->input, gratings_point(gratings, items.first), &point->grating,
                            &point->error)) {
        const bool is_quick = solver_bytes(&point->grating, 1) < QUICK_BYTES;
        /* A wait for memory heeds no stop, so only a background task may wait. */
        if (!is_quick) point->means.memory = solver->memory;
        if (is_quick)
            point_solve(point, cut);
        else if (!background_run((BackgroundTask){point, point_solve, point_free}, cut))
            return items.first;
    }
    const bool was_cut = !point->is_solved && *cut;
    if (point->is_solved)
        gratings_deposit(&point->diffraction, point->truncation, batch);
    else if (!was_cut)
        batch->failure = point->error;
    point_free(point);
    return was_cut ? items.first : items.end;
}

/* `bytes` gets the most that one point is sure to need. */
static bool share(Communicator *comm, GratingSweep *gratings, const RunOptions *options, uint64_t *bytes,
                  TurbidError *error) {
    const bool sends = comm_rank(comm) == 0;
    char *text = gratings->text;
    bool ok =
        comm_agree(comm,
                   solver_open(error) &&
                       (!sends || gratings_check(gratings, solver_for(comm, gratings, options).threads_each,
                                                 bytes, error)),
                   error) &&
        text_broadcast(comm, &text, error) &&
        comm_agree(comm,
                   sends ||
                       gratings_create(grating_input_read_stored("grating", text, error), gratings, error),
                   error);
    if (!sends) free(text);
    return ok && comm_broadcast(comm, &gratings->box, sizeof gratings->box, error) &&
           comm_broadcast(comm, bytes, sizeof *bytes, error);
}

/* Gives the table a part of what is left, and the solutions the rest. */
static bool share_memory(const Communicator *comm, Solver *solver, uint64_t bytes, ModeTableOptions *table,
                         TurbidError *error) {
    const uint64_t room = memory_per_rank(memory_room(""), comm_node_size(comm));
    const double solving = (double)bytes * solver->workers;
    const double keeping = (double)gratings_counters(solver->gratings) * sizeof(CounterSum) *
                           (comm_is_fault_tolerant(comm) ? 2 : 1);
    if (solving + keeping > (double)room)
        return refuse(error,
                      "the orders need %.3g GiB of memory on %u thread%s, and the efficiencies %.3g GiB, but "
                      "a rank has %s; use fewer orders, threads or points",
                      solving / 0x1p30, solver->workers, solver->workers == 1 ? "" : "s", keeping / 0x1p30,
                      byte_text(room).text);
    const uint64_t spare = (room - (uint64_t)(solving + keeping)) / 4;
    table->memory_bytes = spare < MOST_TABLE_MEMORY ? spare : MOST_TABLE_MEMORY;
    solver->memory = malloc(sizeof *solver->memory);
    if (!solver->memory) return fail(error, "out of memory");
    *solver->memory = (MemoryBudget)MEMORY_BUDGET(room - (uint64_t)keeping - table->memory_bytes);
    return true;
}

static bool solve_all(Communicator *comm, const Solver *solver, const RunOptions *options, Result *result,
                      TurbidError *error) {
    const GratingSweep *gratings = solver->gratings;
    const Job job = {.counters = gratings_width(gratings),
                     .context = solver,
                     .run = solve_item,
                     .part_items = 1,
                     .affinity = gratings->affinity};
    RunMetadata metadata = metadata_of_gratings(gratings);
    metadata.summary.ranks = comm_size(comm);
    metadata.summary.threads = (uint64_t)solver->workers * solver->threads_each;
    Checkpoint *checkpoint = options->checkpoint;
    const Checkpointer checkpointer = checkpointer_of(checkpoint);
    EnginePlan plan = run_plan(options, metadata.photons, solver->workers);
    plan.checkpointer = &checkpointer;
    Accumulator accumulator = {0};
    EngineReport report = {0};
    bool ok =
        comm_agree(comm, sums_create_some(&accumulator.sums, gratings_counters(gratings), 0, error), error) &&
        checkpoint_resume(checkpoint, comm, &metadata, &accumulator, error) &&
        engine_run(comm, &job, &plan, &accumulator, &report, error);
    ok = ok && (comm_rank(comm) != 0 ||
                run_conclude(comm, &checkpoint->metadata, checkpoint, &report, &accumulator, result, error));
    accumulator_free(&accumulator);
    return comm_agree(comm, ok, error);
}

bool run_gratings(Communicator *comm, GratingSweep *gratings, const RunOptions *options,
                  ModeTableOptions table, Result *result, TurbidError *error) {
    *result = (Result){.gratings = *gratings};
    *gratings = (GratingSweep){0};
    uint64_t bytes = 0;
    bool ok = share(comm, &result->gratings, options, &bytes, error);
    Solver solver = solver_for(comm, &result->gratings, options);
    const bool has_table = table.folder_bytes;
    ok = ok &&
         comm_agree(
             comm,
             share_memory(comm, &solver, bytes, &table, error) &&
                 (!has_table || (solver.table = mode_table_open(table)) || fail(error, "out of memory")),
             error) &&
         solve_all(comm, &solver, options, result, error);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a background task may use these until the process ends */
    if (background_is_busy()) return ok;
    mode_table_close(solver.table);
    free(solver.memory);
    return ok;
}
