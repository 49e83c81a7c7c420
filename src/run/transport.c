/* Runs the transport of photons through a scene, or through each scene of a sweep. */
#include "backend/sweep_job.h"
#include "parallel/mpi/distributed.h"
#include "run/aim.h"
#include "run/broadcast.h"
#include "run/budget.h"
#include "run/records.h"
#include "run/runner.h"
#include "tally/parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double BALANCE_TOLERANCE = 1e-5;

/* What the plan and the job point to. */
typedef struct {
    Budget budget;
    CounterGrid grids[MAX_TALLIES];
    PhotonJob photons; /* which the run's job wraps */
    bool has_job;
} Transport;

static bool broadcast(Communicator *comm, Result *result, TurbidError *error) {
    return scene_broadcast(comm, &result->scene, error);
}

static bool check(Run *run, TurbidError *error) {
    const Scene *scene = &run->result->scene;
    Transport *transport = run->state = calloc(1, sizeof *transport);
    if (!transport) return fail(error, "out of memory");
    TRY(transport_check(run->comm, scene, &run->options, error));
    TRY(target_set(run->options.target, scene, &run->metadata.summary, error));
    return budget_plan(run->comm, scene, &run->options, &transport->budget, error);
}

/* The tallies' shapes let the ranks send only the box that light has reached. */
static size_t list_grids(const Scene *scene, CounterGrid grids[MAX_TALLIES]) {
    const Layout layout = layout_of(scene);
    const size_t count = scene->sweep ? 0 : scene->tally_count;
    for (size_t i = 0; i < count; i++) {
        CounterGrid *grid = &grids[i];
        *grid = (CounterGrid){.first = layout.tallies[i].first};
        for (AxisKind kind = 0; kind < AXIS_KINDS && !is_adjoint(&scene->tallies[i]); kind++)
            if (axis_cells(&scene->tallies[i], kind) > 1)
                grid->sizes[grid->axes++] = (uint32_t)axis_cells(&scene->tallies[i], kind);
        if (layout.tallies[i].width > 1 || !grid->axes)
            grid->sizes[grid->axes++] = (uint32_t)layout.tallies[i].width;
    }
    return count;
}

static void plan(Run *run) {
    Transport *transport = run->state;
    const Budget *budget = &transport->budget;
    run->plan.threads = run_threads(run->comm, &run->options);
    run->plan.grids = transport->grids;
    run->plan.grid_count = list_grids(&run->result->scene, transport->grids);
    run->plan.shortage = budget->is_short ? &budget->shortage : NULL;
    run->plan.most_resident_bytes = budget->most_resident_bytes;
    if (budget->is_short && comm_rank(run->comm) == 0)
        warn_with(run->options.warner, "this run ends if light reaches much of its tallies: %s",
                  budget->shortage.message);

    Summary *summary = &run->metadata.summary;
    snprintf(summary->backend, WORD_SIZE, "%s", run_backend(&run->options)->name);
    snprintf(summary->scoring, WORD_SIZE, "%s", SCORING_NAMES[run->options.scoring]);
    summary->threads = run->plan.threads;
}

static bool make_job(Run *run, TurbidError *error) {
    Transport *transport = run->state;
    const JobOptions options = {run->plan.items.first, run_backend(&run->options),
                                .rank_on_node = comm_rank_on_node(run->comm)};
    transport->photons.first_photon = options.first_photon;
    TRY(scene_job_create(&run->result->scene, options, &transport->photons.job, error));
    transport->has_job = true;
    run->job = records_job(&transport->photons);
    return true;
}

static bool make_sums(Run *run, TurbidError *error) {
    const Scene *scene = &run->result->scene;
    const uint64_t counters = parts_of(scene).counters, squared = squared_counters(scene, &run->options);
    run->accumulator.records = records_wanted(scene, run->plan.items.first);
    Sums *sums = &run->accumulator.sums;
    if (run->options.scoring == SCORING_EVENTS)
        TRY(distributed_create(run->comm, counters, squared, sums, error));
    else
        TRY(comm_agree(run->comm, sums_create_some(sums, counters, squared, error), error));
    sums->gaps = square_gaps(scene, &run->options);
    return true;
}

static bool prepare(Run *run, TurbidError *error) {
    Communicator *comm = run->comm;
    RunOptions *options = &run->options;
    TRY(comm_broadcast(comm, &options->scoring, sizeof options->scoring, error));
    TRY(comm_broadcast(comm, &options->drops_errors, sizeof options->drops_errors, error));
    const bool is_sound = check(run, error);
    if (!comm_agree(comm, is_sound, error) || !is_sound) return false;
    TRY(aim_share_map(comm, &run->result->scene, error));
    plan(run);
    TRY(comm_agree(comm, make_job(run, error), error));
    return make_sums(run, error);
}

static void free_job(Run *run) {
    Transport *transport = run->state;
    if (!transport || !transport->has_job) return;
    transport_job_free(&transport->photons.job);
    transport->has_job = false;
}

static bool complete_records(Run *run, TurbidError *error) {
    Result *result = run->result;
    free_job(run);
    return !result->scene.records || records_finish(run->comm, result, &run->plan, run->options.checkpoint,
                                                    &run->accumulator, &run->report.is_whole, error);
}

/* All the launched energy must be accounted for, at each point of a sweep. */
static bool check_balance(const Scene *scene, const Sums *sums, TurbidError *error) {
    const Parts parts = parts_of(scene);
    for (uint64_t point = 0; point < scene_points(scene); point++) {
        const Sums own = point_sums(scene, &parts, sums, point);
        double energy = 0;
        for (uint64_t total = 0; total < TOTAL_KINDS; total++)
            energy += sums_estimate(&own, total, WEIGHT_QUANTUM).mean;
        if (!(fabs(energy - 1) <= BALANCE_TOLERANCE))
            return fail(error,
                        "the energy balance sums to %.9g, not 1: this is a fault in turbid or in the machine",
                        energy);
    }
    return true;
}

/* The stored scene gets the count of photons that were run, so that it gives this result without a target. A
 * sweep gets the most of any point. */
static void state_photons_run(Run *run) {
    Scene *scene = &run->result->scene;
    scene->photons = most_part_photons(scene, &run->result->sums);
    Checkpoint *checkpoint = run->options.checkpoint;
    if (checkpoint) checkpoint->metadata.photons.end = run->plan.items.first + parts_of(scene).items;
}

static bool finish_result(Run *run, TurbidError *error) {
    Result *result = run->result;
    if (!run->report.is_whole) return true;
    if (result->summary.precision_target > 0) state_photons_run(run);
    return check_balance(&result->scene, &result->sums, error);
}

static void release(Run *run) {
    free_job(run);
    free(run->state);
}

const Runner TRANSPORT_RUNNER = {
    .broadcast = broadcast,
    .prepare = prepare,
    .complete = complete_records,
    .finish_result = finish_result,
    .release = release,
};
