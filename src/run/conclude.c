#include "run/conclude.h"

#include <stdio.h>
#include <stdlib.h>

static void metadata_ending(Summary *summary, const Communicator *comm, Timing seconds) {
    summary->ranks_lost = comm_losses(comm);
    summary->seconds_transport = seconds.transport;
    summary->seconds_waiting = seconds.waiting;
    summary->seconds_checkpoint = seconds.checkpoint;
    summary->seconds_reduce = seconds.reduce;
}

/* An accumulator holds no photon twice, so one range is every photon exactly once. */
static bool record_photons(const Accumulator *accumulator, const RunMetadata *metadata, Result *result,
                           TurbidError *error) {
    const Range *held = accumulator->items.ranges;
    if (accumulator->items.count != 1 || held->first != metadata->photons.first ||
        held->end != metadata->photons.end)
        return fail(error, "the sums do not cover the photons asked for: this is a fault in turbid");
    result->ranges = malloc(sizeof(SeedRange));
    if (!result->ranges) return fail(error, "out of memory");
    const uint64_t parts = metadata->scene ? parts_of(metadata->scene).count : 1;
    result->ranges[result->range_count++] = (SeedRange){
        metadata->summary.seed, .photons = {held->first, held->first + range_size(*held) / parts}};
    return true;
}

bool run_conclude(const Communicator *comm, RunMetadata *metadata, Checkpoint *checkpoint,
                  const EngineReport *report, Accumulator *accumulator, Result *result, TurbidError *error) {
    metadata_ending(&metadata->summary, comm, report->seconds);
    const bool ok = report->is_whole ? record_photons(accumulator, metadata, result, error)
                                     : checkpoint_suspend(checkpoint, accumulator, error);
    if (ok) result->summary = metadata_summary(metadata, &accumulator->sums);
    if (report->is_whole) snprintf(result->summary.status, WORD_SIZE, STATUS_DONE);
    result->sums = accumulator->sums;
    accumulator->sums = (Sums){0};
    return ok;
}
