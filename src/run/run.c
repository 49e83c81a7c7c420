#include "run/run.h"

#include "base/clock.h"
#include "run/ranges.h"
#include "run/runner.h"

#include <stdio.h>

static const Runner *const RUNNERS[PROBLEM_KINDS] = {
    [PROBLEM_TRANSPORT] = &TRANSPORT_RUNNER,
    [PROBLEM_GRATING] = &GRATING_RUNNER,
};

static bool is_root(const Run *run) { return comm_rank(run->comm) == 0; }

bool run_broadcast_problem(Communicator *comm, Problem problem, Result *result, TurbidError *error) {
    TRY(comm_agree(comm, comm_rank(comm) != 0 || result_create(result, problem, error), error));
    if (comm_size(comm) == 1) return true;
    TRY(comm_broadcast(comm, &result->kind, sizeof result->kind, error));
    return RUNNERS[result->kind]->broadcast(comm, result, error);
}

static bool prepare(Run *run, TurbidError *error) {
    run->metadata = metadata_of_problem(result_problem(run->result), run->options.first_photon);
    if (run->options.first_attempt) run->metadata.start = run->options.first_attempt->start;
    run->metadata.summary.ranks = comm_size(run->comm);
    run->plan = run_plan(&run->options, run->metadata.photons);
    return RUNNERS[run->result->kind]->prepare(run, error);
}

/* Rank 0's accumulator gets what earlier runs saved. */
static bool resume(Run *run, TurbidError *error) {
    Checkpoint *checkpoint = run->options.checkpoint;
    if (!checkpoint) return true;
    run->checkpointer = checkpointer_of(checkpoint);
    run->plan.checkpointer = &run->checkpointer;
    TRY(checkpoint_resume(checkpoint, run->comm, &run->metadata, &run->accumulator, error));
    const RunMetadata *first = run->options.first_attempt;
    if (first && first->summary.photons_resumed < checkpoint->metadata.summary.photons_resumed)
        checkpoint->metadata.summary.photons_resumed = first->summary.photons_resumed;
    run->metadata.summary.photons_resumed = checkpoint->metadata.summary.photons_resumed;
    return true;
}

static bool run_items(Run *run, TurbidError *error) {
    if (run->options.target.precision > 0)
        TRY(precision_run(run->comm, &run->job, &run->plan, &run->metadata, run->options.checkpoint,
                          &run->accumulator, &run->report, error));
    else
        TRY(engine_run(run->comm, &run->job, &run->plan, &run->accumulator, &run->report, error));
    const Runner *runner = RUNNERS[run->result->kind];
    return !run->report.is_whole || !runner->complete || runner->complete(run, error);
}

static void update_metadata(Run *run) {
    Summary *summary = &run->metadata.summary;
    summary->ranks_lost = comm_losses(run->comm);
    summary->seconds_transport = run->report.seconds.transport;
    summary->seconds_waiting = run->report.seconds.waiting;
    summary->seconds_checkpoint = run->report.seconds.checkpoint;
    summary->seconds_reduce = run->report.seconds.reduce;
    if (run->options.checkpoint) run->options.checkpoint->metadata = run->metadata;
}

/* Checks that each item was run exactly once. An accumulator merges adjacent ranges and refuses overlaps. */
static bool check_whole(const Run *run, TurbidError *error) {
    const RangeSet *held = &run->accumulator.items;
    const Range asked = run->plan.items;
    if (run->options.target.precision > 0) return true; /* precision_run has checked its own */
    return (held->count == 1 && held->ranges->first == asked.first && held->ranges->end == asked.end) ||
           fail(error, "the sums do not cover the photons asked for: this is a fault in turbid");
}

static void move_sums(Run *run) {
    run->result->sums = run->accumulator.sums;
    run->accumulator.sums = (Sums){0};
}

/* On rank 0. */
static bool make_result(Run *run, TurbidError *error) {
    Result *result = run->result;
    update_metadata(run);
    if (run->report.is_whole)
        TRY(check_whole(run, error));
    else if (run->options.checkpoint)
        TRY(checkpoint_suspend(run->options.checkpoint, &run->accumulator, error));
    result->summary = metadata_summary(&run->metadata, &run->accumulator.sums);
    if (run->report.is_whole) snprintf(result->summary.status, WORD_SIZE, STATUS_DONE);
    move_sums(run);
    TRY(ranges_from_items(result, &run->accumulator.items, run->plan.items.first, error));
    const Runner *runner = RUNNERS[result->kind];
    return !runner->finish_result || runner->finish_result(run, error);
}

static bool run_on_all_ranks(Run *run, TurbidError *error) {
    TRY(prepare(run, error));
    const double start = clock_seconds();
    TRY(resume(run, error));
    const double resuming = clock_seconds() - start;
    TRY(run_items(run, error));
    run->report.seconds.checkpoint += resuming;
    if (!run->report.is_whole && run->options.checkpoint)
        TRY(checkpoint_gather(run->options.checkpoint, &run->accumulator, error));
    /* Distributed sums must outlive the run on every rank, since rank 0 fetches them to write the result. */
    if (!is_root(run) && run->accumulator.sums.remote) move_sums(run);
    return comm_agree(run->comm, !is_root(run) || make_result(run, error), error);
}

bool run_problem(Communicator *comm, Problem problem, const RunOptions *options, Result *result,
                 TurbidError *error) {
    *result = (Result){0};
    Run run = {.comm = comm, .options = *options, .result = result};
    const bool ok = run_broadcast_problem(comm, problem, result, error) && run_on_all_ranks(&run, error);
    RUNNERS[result->kind]->release(&run);
    accumulator_free(&run.accumulator);
    if (!ok) result_free(result);
    return ok;
}

static bool fetch_sums(const Sums *distributed, Sums *local, TurbidError *error) {
    TRY(sums_create(local, distributed->counters, error));
    local->items = distributed->items;
    local->batches = distributed->batches;
    for (uint64_t first = 0; first < local->counters; first += WINDOW_COUNTERS) {
        const uint64_t left = local->counters - first;
        const StoredSum *values = distributed->remote->fetch(distributed->remote, first);
        sums_add_window(local, first, values, left < WINDOW_COUNTERS ? left : WINDOW_COUNTERS);
    }
    return true;
}

bool run_collect_sums(Communicator *comm, Result *result, TurbidError *error) {
    if (!result->sums.remote) return true;
    Sums local = {0};
    const bool ok = comm_agree(comm, comm_rank(comm) != 0 || fetch_sums(&result->sums, &local, error), error);
    sums_free(&result->sums);
    result->sums = local;
    return ok;
}
