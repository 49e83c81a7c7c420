/* Runs a job on the calling thread. It needs neither Check nor MPI, so it also builds for other processors.
 */
#ifndef TURBID_TEST_SERIAL_H
#define TURBID_TEST_SERIAL_H

#include "parallel/engine/job.h"
#include "parallel/engine/schedule.h"

/* Adds the items to the sums, in the batches of a run that starts with the first of them. */
static inline bool run_serially(const Job *job, Range items, Sums *sums, TurbidError *error) {
    const atomic_bool never_cut = false;
    Batch batch;
    if (!batch_create(&batch, job->counters, error)) return false;
    for (uint64_t next = items.first; next < items.end; sums->batches++) {
        const uint64_t
            first = next,
            end = batch_holding((Schedule){.origin = items.first, .batch_size = job->batch_size}, first).end;
        next = job->run(job->context, (Range){first, end < items.end ? end : items.end}, &batch, &never_cut);
        sums_fold(sums, &batch, next - first, 0, 1);
        sums->items += next - first;
    }
    batch_free(&batch);
    return true;
}

#endif
