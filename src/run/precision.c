#include "run/precision.h"

#include "base/clock.h"
#include "parallel/engine/schedule.h"
#include "result/watch.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

bool target_set(Target target, const Scene *scene, Summary *summary, TurbidError *error) {
    if (!(target.precision > 0)) return true;
    summary->precision_target = target.precision;
    summary->precision_watches_all = !target.watch;
    return !target.watch || watch_find(scene, target.watch, &summary->precision_watch, error);
}

/* On rank 0: how far each part of the run is to go. They do not depend on one another. */
typedef struct {
    const RunMetadata *metadata;
    const Scene *scene;
    Parts parts;
    uint64_t batch_size;
    struct {
        uint64_t photons; /* at the end of its current stage */
        bool is_settled;  /* that stage is its last */
    } * each;
    RangeSet items;    /* of all stages so far */
    uint64_t expected; /* how many the run will need in all; 0 before the first test */
} Stages;

/* The first end of a stage that is not below so many photons. There are four to a doubling, each at a batch's
 * end. */
static uint64_t stage_end(const Stages *stages, uint64_t photons) {
    uint64_t end = 0;
    for (uint64_t count = 4; end < photons || end < watch_least_photons(stages->scene);
         count += UINT64_C(1) << (61 - __builtin_clzll(count)))
        end = batch_holding((Schedule){.batch_size = stages->batch_size}, count - 1).end;
    return end < stages->scene->photons ? end : stages->scene->photons;
}

static uint64_t first_item(const Stages *stages, uint64_t part) {
    return stages->metadata->photons.first + part * stages->scene->photons;
}

/* Gives a part the first stage that has so many photons. */
static bool reach(Stages *stages, uint64_t part, uint64_t photons, TurbidError *error) {
    const uint64_t first = first_item(stages, part);
    stages->each[part].photons = stage_end(stages, photons);
    return range_set_add(&stages->items, (Range){first, first + stages->each[part].photons}) ||
           fail(error, "out of memory");
}

/* Photons cannot be taken out of the sums again, and a run without a target does its last ones first. */
static void warn_of_late_test(const Stages *stages, const RangeSet *held, const Checkpoint *checkpoint) {
    for (uint64_t part = 0; checkpoint && part < stages->parts.count; part++) {
        const uint64_t first = first_item(stages, part), end = stages->each[part].photons;
        uint64_t missing = 0;
        for (uint64_t next; missing < end; missing = next) {
            next = stage_end(stages, missing + 1);
            if (range_set_overlap(held, (Range){first + missing, first + next}) < next - missing) break;
        }
        if (stage_end(stages, missing + 1) >= end) continue;
        warn_with(checkpoint->options.warner,
                  "%s holds photons from late in the run, so the precision is first tested after %" PRIu64
                  " photons; without that folder the run may need far fewer",
                  checkpoint->options.folder, end);
        return;
    }
}

/* Each part resumes with the stage that has its highest saved photon: those before did not meet the target.
 */
static bool first_stages(Stages *stages, const RangeSet *held, TurbidError *error) {
    stages->each = calloc(stages->parts.count, sizeof *stages->each);
    if (!stages->each) return fail(error, "out of memory");
    size_t passed = 0; /* the held ranges that start before the part's end */
    for (uint64_t part = 0; part < stages->parts.count; part++) {
        const uint64_t first = first_item(stages, part), end = first_item(stages, part + 1);
        while (passed < held->count && held->ranges[passed].first < end) passed++;
        const uint64_t highest = passed ? held->ranges[passed - 1].end : 0;
        TRY(reach(stages, part, highest <= first ? 0 : (highest < end ? highest : end) - first, error));
    }
    return true;
}

/* After a stage: gives the next to each part that needs one, and revises the forecast. */
static bool next_stages(Stages *stages, const Sums *sums, TurbidError *error) {
    if (sums->items != range_set_size(&stages->items))
        return fail(error, "the sums do not cover the photons asked for: this is a fault in turbid");
    stages->expected = 0;
    for (uint64_t part = 0; part < stages->parts.count; part++) {
        const uint64_t photons = stages->each[part].photons;
        bool *is_settled = &stages->each[part].is_settled;
        const double growth =
            *is_settled || photons == stages->scene->photons
                ? 0
                : watch_part_growth(stages->scene, &stages->parts, sums, part, &stages->metadata->summary);
        *is_settled = growth == 0;
        const double needed = fmin(growth * (double)photons + 1, (double)stages->scene->photons);
        stages->expected += *is_settled ? photons : stage_end(stages, (uint64_t)needed);
        if (!*is_settled) TRY(reach(stages, part, photons + 1, error));
    }
    return true;
}

static uint64_t last_end(const RangeSet *items) {
    return items->count ? items->ranges[items->count - 1].end : 0;
}

static void add_stage(EngineReport *report, const EngineReport *stage) {
    report->is_whole = stage->is_whole;
    report->seconds.transport += stage->seconds.transport;
    report->seconds.waiting += stage->seconds.waiting;
    report->seconds.checkpoint += stage->seconds.checkpoint;
    report->seconds.reduce += stage->seconds.reduce;
}

/* Saves between stages. The engine saves only a rank's work of the current stage, and nothing in a short one.
 */
static void save_if_due(Checkpoint *checkpoint, const Accumulator *accumulator, double *last,
                        Timing *seconds) {
    const double start = clock_seconds();
    if (!checkpoint || start < *last + checkpoint->gap) return;
    checkpoint_save_all(checkpoint, accumulator, NULL);
    *last = clock_seconds();
    seconds->checkpoint += *last - start;
}

static bool run_stages(Communicator *comm, const Job *job, const EnginePlan *plan, Stages *stages,
                       Checkpoint *checkpoint, Accumulator *accumulator, EngineReport *report,
                       TurbidError *error) {
    const bool is_root = comm_rank(comm) == 0;
    EnginePlan stage = *plan;
    stage.only = &stages->items;
    double last_save = clock_seconds();
    for (uint64_t end = last_end(&stages->items); comm_broadcast(comm, &end, sizeof end, error);) {
        if (!end) return true;
        stage.items.end = end;
        EngineReport part;
        TRY(engine_run(comm, job, &stage, accumulator, &part, error));
        add_stage(report, &part);
        if (!part.is_whole) return true;
        if (!is_root) accumulator_clear(accumulator);
        TRY(comm_agree(comm, !is_root || next_stages(stages, &accumulator->sums, error), error));
        end = range_set_size(&stages->items) > accumulator->sums.items ? last_end(&stages->items) : 0;
        if (plan->expected_items) *plan->expected_items = stages->expected;
        if (end) save_if_due(checkpoint, accumulator, &last_save, &report->seconds);
        /* The engine reports nothing of a short stage. */
        if (plan->on_progress) plan->on_progress(plan->observer, accumulator->sums.items);
    }
    return false;
}

bool precision_run(Communicator *comm, const Job *job, const EnginePlan *plan, const RunMetadata *metadata,
                   Checkpoint *checkpoint, Accumulator *accumulator, EngineReport *report,
                   TurbidError *error) {
    const Scene *scene = metadata->problem.scene;
    const bool is_root = comm_rank(comm) == 0;
    Stages stages = {metadata, scene, parts_of(scene), .batch_size = job->batch_size};
    *report = (EngineReport){0};
    bool ok = comm_agree(comm, !is_root || first_stages(&stages, &accumulator->items, error), error);
    if (ok && is_root) warn_of_late_test(&stages, &accumulator->items, checkpoint);
    ok = ok && run_stages(comm, job, plan, &stages, checkpoint, accumulator, report, error);
    free(stages.each);
    range_set_free(&stages.items);
    return ok;
}
