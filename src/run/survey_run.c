#include "run/survey_run.h"

#include "base/errand.h"
#include "base/memory.h"
#include "run/broadcast.h"
#include "run/conclude.h"

#include <stdio.h>
#include <stdlib.h>

static const uint64_t MOST_TABLE_MEMORY = UINT64_C(2) << 30;
/* A solution that takes less memory has fewer than 150 rows, and looks at `cut` many times a second. */
static const uint64_t QUICK_BYTES = UINT64_C(4) << 20;

typedef struct {
    const Survey *survey;
    ModeTable *table;
    MemoryBudget *memory;
    uint32_t workers, threads_each;
} Solver;

/* Threads take a point each, unless there are too few points: then they share the slices of one. */
static Solver solver_for(const World *world, const Survey *survey, const RunOptions *options) {
    const uint32_t threads = run_threads(world, options);
    if (survey->points <= world_size(world)) return (Solver){survey, NULL, NULL, 1, threads};
    return (Solver){survey, NULL, NULL, survey->points < threads ? (uint32_t)survey->points : threads, 1};
}

/* It holds nothing of the survey, which it may outlive. */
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
    const Survey *survey = solver->survey;
    if (*cut) return items.first;
    Point *point = calloc(1, sizeof *point + box_orders(survey->box) * sizeof(Efficiency));
    if (!point) {
        error_set(&batch->failure, TURBID_FAILED, "out of memory");
        return items.end;
    }
    point->means = (SolverMeans){solver->table, NULL, solver->threads_each, NULL};
    point->diffraction = (Diffraction){.box = survey->box, .orders = point->orders};
    if (grating_input_point(survey->input, survey_point(survey, items.first), &point->grating,
                            &point->error)) {
        const bool is_quick = solver_bytes(&point->grating, 1) < QUICK_BYTES;
        /* A wait for memory heeds no stop, so only an errand may wait. */
        if (!is_quick) point->means.memory = solver->memory;
        if (is_quick)
            point_solve(point, cut);
        else if (!errand_run((Errand){point, point_solve, point_free}, cut))
            return items.first;
    }
    const bool was_cut = !point->is_solved && *cut;
    if (point->is_solved)
        survey_deposit(&point->diffraction, point->truncation, batch);
    else if (!was_cut)
        batch->failure = point->error;
    point_free(point);
    return was_cut ? items.first : items.end;
}

/* `bytes` gets the most that one point is sure to need. */
static bool share(World *world, Survey *survey, const RunOptions *options, uint64_t *bytes,
                  TurbidError *error) {
    const bool sends = world_rank(world) == 0;
    char *text = survey->text;
    bool ok =
        world_agree(world,
                    solver_open(error) &&
                        (!sends ||
                         survey_check(survey, solver_for(world, survey, options).threads_each, bytes, error)),
                    error) &&
        text_broadcast(world, &text, error) &&
        world_agree(world,
                    sends || survey_create(grating_input_read_stored("grating", text, error), survey, error),
                    error);
    if (!sends) free(text);
    return ok && world_broadcast(world, &survey->box, sizeof survey->box, error) &&
           world_broadcast(world, bytes, sizeof *bytes, error);
}

/* Gives the table a part of what is left, and the solutions the rest. */
static bool share_memory(const World *world, Solver *solver, uint64_t bytes, ModeTableOptions *table,
                         TurbidError *error) {
    const uint64_t room = memory_per_rank(memory_room(""), world_node_size(world));
    const double solving = (double)bytes * solver->workers;
    const double keeping =
        (double)survey_counters(solver->survey) * sizeof(CounterSum) * (world_survives(world) ? 2 : 1);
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

static bool solve_all(World *world, const Solver *solver, const RunOptions *options, Result *result,
                      TurbidError *error) {
    const Survey *survey = solver->survey;
    const Job job = {.counters = survey_width(survey),
                     .context = solver,
                     .run = solve_item,
                     .part_items = 1,
                     .kin = survey->kin};
    Stamp stamp = stamp_of_survey(survey);
    stamp.summary.ranks = world_size(world);
    stamp.summary.threads = (uint64_t)solver->workers * solver->threads_each;
    Checkpoint *checkpoint = options->checkpoint;
    const Keeper keeper = checkpoint_keeper(checkpoint);
    EnginePlan plan = run_plan(options, stamp.photons, solver->workers);
    plan.keeper = &keeper;
    Ledger ledger = {0};
    EngineReport report = {0};
    bool ok = world_agree(world, sums_create_some(&ledger.sums, survey_counters(survey), 0, error), error) &&
              checkpoint_resume(checkpoint, world, &stamp, &ledger, error) &&
              engine_run(world, &job, &plan, &ledger, &report, error);
    ok = ok && (world_rank(world) != 0 ||
                run_conclude(world, &checkpoint->stamp, checkpoint, &report, &ledger, result, error));
    ledger_free(&ledger);
    return world_agree(world, ok, error);
}

bool run_survey(World *world, Survey *survey, const RunOptions *options, ModeTableOptions table,
                Result *result, TurbidError *error) {
    *result = (Result){.survey = *survey};
    *survey = (Survey){0};
    uint64_t bytes = 0;
    bool ok = share(world, &result->survey, options, &bytes, error);
    Solver solver = solver_for(world, &result->survey, options);
    const bool has_table = table.folder_bytes;
    ok = ok &&
         world_agree(
             world,
             share_memory(world, &solver, bytes, &table, error) &&
                 (!has_table || (solver.table = mode_table_open(table)) || fail(error, "out of memory")),
             error) &&
         solve_all(world, &solver, options, result, error);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): an errand may use these until the process ends */
    if (errands_running()) return ok;
    mode_table_close(solver.table);
    free(solver.memory);
    return ok;
}
