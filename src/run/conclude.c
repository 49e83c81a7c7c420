#include "run/conclude.h"

#include <stdio.h>
#include <stdlib.h>

static void stamp_ending(Summary *summary, const World *world, Timing seconds) {
    summary->ranks_lost = world_losses(world);
    summary->seconds_transport = seconds.transport;
    summary->seconds_waiting = seconds.waiting;
    summary->seconds_checkpoint = seconds.checkpoint;
    summary->seconds_reduce = seconds.reduce;
}

/* A ledger holds no photon twice, so one range is every photon exactly once. */
static bool record_photons(const Ledger *ledger, const Stamp *stamp, Result *result, TurbidError *error) {
    const Range *held = ledger->items.ranges;
    if (ledger->items.count != 1 || held->first != stamp->photons.first || held->end != stamp->photons.end)
        return fail(error, "the sums do not cover the photons asked for: this is a fault in turbid");
    result->ranges = malloc(sizeof(SeedRange));
    if (!result->ranges) return fail(error, "out of memory");
    const uint64_t parts = stamp->scene ? parts_of(stamp->scene).count : 1;
    result->ranges[result->range_count++] =
        (SeedRange){stamp->summary.seed, .photons = {held->first, held->first + range_size(*held) / parts}};
    return true;
}

bool run_conclude(const World *world, Stamp *stamp, Checkpoint *checkpoint, const EngineReport *report,
                  Ledger *ledger, Result *result, TurbidError *error) {
    stamp_ending(&stamp->summary, world, report->seconds);
    const bool ok = report->is_whole ? record_photons(ledger, stamp, result, error)
                                     : checkpoint_suspend(checkpoint, ledger, error);
    if (ok) result->summary = stamp_summary(stamp, &ledger->sums);
    if (report->is_whole) snprintf(result->summary.status, WORD_SIZE, STATUS_DONE);
    result->sums = ledger->sums;
    ledger->sums = (Sums){0};
    return ok;
}
