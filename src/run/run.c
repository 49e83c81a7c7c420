#include "run/run.h"

#include "backend/sweep_job.h"
#include "base/clock.h"
#include "load/input.h"
#include "parallel/mpi/distributed.h"
#include "run/budget.h"
#include "run/conclude.h"
#include "run/replay.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double BALANCE_TOLERANCE = 1e-5;

static bool scene_copy(const Scene *scene, Scene *copy, TurbidError *error) {
    Scene first = *scene;
    first.sweep = NULL;
    char *yaml = scene_to_yaml(&first);
    const bool ok = yaml ? scene_read_stored("scene", yaml, copy, error) : fail(error, "out of memory");
    free(yaml);
    if (!ok) return false;
    copy->geometry.volume = volume_share(scene->geometry.volume);
    copy->sweep = sweep_share(scene->sweep);
    return true;
}

static bool open_accumulator(Communicator *comm, const Scene *scene, const RunOptions *options,
                             Accumulator *accumulator, TurbidError *error) {
    const uint64_t counters = parts_of(scene).counters, squared = squared_counters(scene, options);
    if (options->scoring == SCORING_EVENTS)
        return distributed_create(comm, counters, squared, &accumulator->sums, error);
    return comm_agree(comm, sums_create_some(&accumulator->sums, counters, squared, error), error);
}

static size_t list_grids(const Scene *scene, CounterGrid grids[MAX_TALLIES]) {
    const Layout layout = layout_of(scene);
    const size_t count = scene->sweep ? 0 : scene->tally_count;
    for (size_t i = 0; i < count; i++) {
        CounterGrid *grid = &grids[i];
        *grid = (CounterGrid){.first = layout.tallies[i].first};
        for (AxisKind kind = 0; kind < AXIS_KINDS; kind++)
            if (axis_cells(&scene->tallies[i], kind) > 1)
                grid->sizes[grid->axes++] = (uint32_t)axis_cells(&scene->tallies[i], kind);
        if (layout.tallies[i].width > 1 || !grid->axes)
            grid->sizes[grid->axes++] = (uint32_t)layout.tallies[i].width;
    }
    return count;
}

static bool simulate(Communicator *comm, EnginePlan *whole, const RunOptions *options,
                     const RunMetadata *metadata, Accumulator *accumulator, EngineReport *report,
                     TurbidError *error) {
    Checkpoint *checkpoint = options->checkpoint;
    Job job = {0};
    const Scene *scene = metadata->scene;
    const uint32_t place = comm_rank_on_node(comm);
    const bool created =
        scene->sweep ? sweep_job_create(scene, whole->items.first, run_backend(options), place, &job, error)
                     : transport_job_create(scene, run_backend(options), place, &job, error);
    CounterGrid grids[MAX_TALLIES];
    EnginePlan plan = *whole;
    plan.grids = grids;
    plan.grid_count = list_grids(scene, grids);
    bool ok = comm_agree(comm, created, error) && open_accumulator(comm, scene, options, accumulator, error);
    const double start = clock_seconds();
    ok = ok && (!checkpoint || checkpoint_resume(checkpoint, comm, metadata, accumulator, error));
    const double resuming = clock_seconds() - start;
    ok = ok && (options->target.precision > 0
                    ? precision_run(comm, &job, &plan, metadata, checkpoint, accumulator, report, error)
                    : engine_run(comm, &job, &plan, accumulator, report, error));
    whole->items = plan.items;
    report->seconds.checkpoint += resuming;
    if (created) transport_job_free(&job);
    return ok;
}

static bool check_balance(const Scene *scene, const Sums *sums, TurbidError *error) {
    const Parts parts = parts_of(scene);
    double energy = 1;
    for (uint64_t point = 0; point < scene_points(scene) && fabs(energy - 1) <= BALANCE_TOLERANCE; point++) {
        const Sums own = point_sums(scene, &parts, sums, point);
        energy = 0;
        for (uint64_t total = 0; total < TOTAL_KINDS; total++)
            energy += sums_estimate(&own, total, WEIGHT_QUANTUM).mean;
    }
    return fabs(energy - 1) <= BALANCE_TOLERANCE ||
           fail(error, "the energy balance sums to %.9g, not 1: this is a fault in turbid or in the machine",
                energy);
}

static bool add_scene(RunMetadata *metadata, Result *result, TurbidError *error) {
    if ((summary_is_done(&result->summary) && !check_balance(metadata->scene, &result->sums, error)) ||
        !scene_copy(metadata->scene, &result->scene, error))
        return false;
    /* The stored scene repeats the run without the target. */
    if (metadata->summary.precision_target > 0) {
        result->scene.photons = range_size(metadata->photons);
        metadata->scene = &result->scene;
    }
    return true;
}

static bool run_checked(Communicator *comm, RunMetadata *initial, const RunOptions *options,
                        const Budget *budget, Result *result, TurbidError *error) {
    const Scene *scene = initial->scene;
    EnginePlan plan = run_plan(options, initial->photons, run_threads(comm, options));
    plan.shortage = budget->is_short ? &budget->shortage : NULL;
    plan.most_resident_bytes = budget->most_resident_bytes;
    snprintf(initial->summary.backend, WORD_SIZE, "%s", run_backend(options)->name);
    snprintf(initial->summary.scoring, WORD_SIZE, "%s", SCORING_NAMES[options->scoring]);
    initial->summary.ranks = comm_size(comm);
    initial->summary.threads = plan.threads;

    Checkpoint *checkpoint = options->checkpoint;
    const Checkpointer checkpointer = checkpoint ? checkpointer_of(checkpoint) : (Checkpointer){0};
    plan.checkpointer = checkpoint ? &checkpointer : NULL;
    Accumulator accumulator = {0};
    EngineReport report = {0};
    bool ok = simulate(comm, &plan, options, initial, &accumulator, &report, error);
    if (ok && report.is_whole && scene->records)
        ok = replay_records(comm, scene, &plan, checkpoint, &accumulator, &result->records, &report.is_whole,
                            error);
    if (ok && comm_rank(comm) == 0) {
        RunMetadata *metadata = checkpoint ? &checkpoint->metadata : initial;
        metadata->photons = plan.items;
        ok = run_conclude(comm, metadata, checkpoint, &report, &accumulator, result, error) &&
             add_scene(metadata, result, error);
    } else if (accumulator.sums.remote) {
        result->sums = accumulator.sums;
        accumulator.sums = (Sums){0};
    }
    accumulator_free(&accumulator);
    return comm_agree(comm, ok, error);
}

static void warn_of_shortage(const Communicator *comm, const RunOptions *options, const Budget *budget) {
    if (!budget->is_short || comm_rank(comm) != 0 || !options->checkpoint ||
        !options->checkpoint->options.warn)
        return;
    TurbidError warning;
    error_set(&warning, TURBID_FAILED, "this run ends if light reaches much of its tallies: %s",
              budget->shortage.message);
    options->checkpoint->options.warn(warning.message);
}

bool run_scene(Communicator *comm, const Scene *scene, const RunOptions *options, Result *result,
               TurbidError *error) {
    *result = (Result){0};
    RunOptions shared = *options;
    RunMetadata initial = metadata_of(scene, options->first_photon);
    Budget budget = {0};
    if (!comm_broadcast(comm, &shared.scoring, sizeof shared.scoring, error) ||
        !comm_broadcast(comm, &shared.drops_errors, sizeof shared.drops_errors, error))
        return false;
    const bool is_sound = run_check(comm, scene, &shared, error) &&
                          target_set(shared.target, scene, &initial.summary, error) &&
                          budget_plan(comm, scene, &shared, &budget, error);
    if (!comm_agree(comm, is_sound, error) || !is_sound) return false;
    warn_of_shortage(comm, &shared, &budget);
    if (run_checked(comm, &initial, &shared, &budget, result, error)) return true;
    result_free(result);
    return false;
}
