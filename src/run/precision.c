#include "run/precision.h"

#include "base/clock.h"
#include "engine/schedule.h"
#include "store/watch.h"

#include <inttypes.h>

bool target_set(Target target, const Scene *scene, Summary *summary, TurbidError *error) {
    if (!(target.precision > 0)) return true;
    if (scene->sweep)
        return refuse(error,
                      "--precision cannot be used with a sweep, whose points all run the same photons");
    summary->precision_target = target.precision;
    summary->precision_watches_all = !target.watch;
    return !target.watch || watch_find(scene, target.watch, &summary->precision_watch, error);
}

/* The first end of a stage that is not below `item`. There are four to a doubling, each at a batch's end. */
static uint64_t stage_end(const Scene *scene, const Job *job, Range items, uint64_t item) {
    uint64_t end = items.first;
    for (uint64_t count = 4; end < item || end - items.first < watch_least_photons(scene);
         count += UINT64_C(1) << (61 - __builtin_clzll(count)))
        end = batch_holding((Schedule){.origin = items.first, .grain = job->grain}, items.first + count - 1)
                  .end;
    return end < items.end ? end : items.end;
}

/* Photons cannot be taken out of the sums again, and a run without a target does its last ones first. */
static void warn_of_late_test(const Scene *scene, const Job *job, Range items, const RangeSet *held,
                              uint64_t end, const Checkpoint *checkpoint) {
    if (!held->count || !checkpoint || !checkpoint->options.warn) return;
    const uint64_t missing = held->ranges->first == items.first ? held->ranges->end : items.first;
    if (stage_end(scene, job, items, missing + 1) >= end) return;
    TurbidError warning;
    error_set(&warning, TURBID_FAILED,
              "%s holds photons from late in the run, so the precision is first tested after %" PRIu64
              " photons; without that folder the run may need far fewer",
              checkpoint->options.folder, end - items.first);
    checkpoint->options.warn(warning.message);
}

static bool is_met(const Stamp *stamp, const Sums *sums) {
    Summary summary = stamp->summary;
    watch_assess(stamp->scene, sums, &summary);
    return summary.precision_met;
}

static void add_stage(EngineReport *report, const EngineReport *stage) {
    report->is_whole = stage->is_whole;
    report->seconds.transport += stage->seconds.transport;
    report->seconds.waiting += stage->seconds.waiting;
    report->seconds.checkpoint += stage->seconds.checkpoint;
    report->seconds.reduce += stage->seconds.reduce;
}

/* The engine's clock starts again with each stage, and so do the names of the ranks' pieces. */
static void save_if_due(Checkpoint *checkpoint, const Ledger *ledger, double *last, Timing *seconds) {
    const double start = clock_seconds();
    if (!checkpoint || start < *last + checkpoint_keeper(checkpoint).interval) return;
    checkpoint_keeper(checkpoint).save_all(checkpoint, ledger);
    *last = clock_seconds();
    seconds->checkpoint += *last - start;
}

bool precision_run(World *world, const Job *job, EnginePlan *plan, const Stamp *stamp, Checkpoint *checkpoint,
                   Ledger *ledger, EngineReport *report, TurbidError *error) {
    /* Saved photons come from a stage that began, so the earlier ones fell short. */
    const RangeSet *held = &ledger->items;
    uint64_t end =
        stage_end(stamp->scene, job, plan->items, held->count ? held->ranges[held->count - 1].end : 0);
    warn_of_late_test(stamp->scene, job, plan->items, held, end, checkpoint);
    EnginePlan stage = *plan;
    stage.items.end = plan->items.first;
    *report = (EngineReport){0};
    double last_save = clock_seconds();
    while (world_broadcast(world, &end, sizeof end, error)) {
        if (end == stage.items.end) {
            plan->items.end = end;
            return true;
        }
        stage.items.end = end;
        EngineReport part;
        if (!engine_run(world, job, &stage, ledger, &part, error)) return false;
        add_stage(report, &part);
        if (!part.is_whole) return true;
        if (world_rank(world) != 0) {
            ledger_clear(ledger);
        } else if (end < plan->items.end && !is_met(stamp, &ledger->sums)) {
            end = stage_end(stamp->scene, job, plan->items, end + 1);
            save_if_due(checkpoint, ledger, &last_save, &report->seconds);
            /* The engine tells nothing of a short stage. */
            if (plan->on_progress) plan->on_progress(plan->observer, ledger->sums.items);
        }
    }
    return false;
}
