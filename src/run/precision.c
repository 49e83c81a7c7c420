#include "run/precision.h"

#include "base/clock.h"
#include "parallel/engine/schedule.h"
#include "result/watch.h"

#include <inttypes.h>

bool target_set(Target target, const Scene *scene, Summary *summary, TurbidError *error) {
    if (!(target.precision > 0)) return true;
    if (scene->sweep)
        return refuse(
            error, OPTION("precision") " cannot be used with a sweep, whose points all run the same photons");
    summary->precision_target = target.precision;
    summary->precision_watches_all = !target.watch;
    return !target.watch || watch_find(scene, target.watch, &summary->precision_watch, error);
}

/* The first end of a stage that is not below `item`. There are four to a doubling, each at a batch's end. */
static uint64_t stage_end(const Scene *scene, const Job *job, Range items, uint64_t item) {
    uint64_t end = items.first;
    for (uint64_t count = 4; end < item || end - items.first < watch_least_photons(scene);
         count += UINT64_C(1) << (61 - __builtin_clzll(count)))
        end = batch_holding((Schedule){.origin = items.first, .batch_size = job->batch_size},
                            items.first + count - 1)
                  .end;
    return end < items.end ? end : items.end;
}

/* Photons cannot be taken out of the sums again, and a run without a target does its last ones first. */
static void warn_of_late_test(const Scene *scene, const Job *job, Range items, const RangeSet *held,
                              uint64_t end, const Checkpoint *checkpoint) {
    if (!held->count || !checkpoint) return;
    const uint64_t missing = held->ranges->first == items.first ? held->ranges->end : items.first;
    if (stage_end(scene, job, items, missing + 1) >= end) return;
    warn_with(checkpoint->options.warner,
              "%s holds photons from late in the run, so the precision is first tested after %" PRIu64
              " photons; without that folder the run may need far fewer",
              checkpoint->options.folder, end - items.first);
}

static bool is_met(const RunMetadata *metadata, const Sums *sums) {
    Summary summary = metadata->summary;
    watch_assess(metadata->problem.scene, sums, &summary);
    return summary.precision_met;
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

bool precision_run(Communicator *comm, const Job *job, EnginePlan *plan, const RunMetadata *metadata,
                   Checkpoint *checkpoint, Accumulator *accumulator, EngineReport *report,
                   TurbidError *error) {
    /* Resume with the stage that has the highest saved photon: the stages before it did not meet the target.
     */
    const RangeSet *held = &accumulator->items;
    uint64_t end = stage_end(metadata->problem.scene, job, plan->items,
                             held->count ? held->ranges[held->count - 1].end : 0);
    warn_of_late_test(metadata->problem.scene, job, plan->items, held, end, checkpoint);
    EnginePlan stage = *plan;
    stage.items.end = plan->items.first;
    *report = (EngineReport){0};
    double last_save = clock_seconds();
    while (comm_broadcast(comm, &end, sizeof end, error)) {
        if (end == stage.items.end) {
            plan->items.end = end;
            return true;
        }
        stage.items.end = end;
        EngineReport part;
        if (!engine_run(comm, job, &stage, accumulator, &part, error)) return false;
        add_stage(report, &part);
        if (!part.is_whole) return true;
        if (comm_rank(comm) != 0) {
            accumulator_clear(accumulator);
        } else if (end < plan->items.end && !is_met(metadata, &accumulator->sums)) {
            end = stage_end(metadata->problem.scene, job, plan->items, end + 1);
            save_if_due(checkpoint, accumulator, &last_save, &report->seconds);
        }
        /* The engine reports nothing of a short stage. */
        if (plan->on_progress) plan->on_progress(plan->observer, accumulator->sums.items);
    }
    return false;
}
