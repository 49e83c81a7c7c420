#include "parallel/engine/pass.h"

#include <math.h>

void pass_fail(Pass *pass, const TurbidError *error) {
    if (!atomic_exchange(&pass->has_failed, true)) pass->failure = *error;
    pass->must_stop = true;
}

static void fail_for_records(Pass *pass) {
    TurbidError error;
    error_set(&error, TURBID_FAILED, "out of memory for the records");
    pass_fail(pass, &error);
}

double pass_next_save(const Pass *pass) {
    const Checkpointer *checkpointer = pass->plan->checkpointer;
    return checkpointer ? checkpointer->due(checkpointer->context) : INFINITY;
}

uint64_t pass_part(const Pass *pass, uint64_t item) {
    return pass->schedule.part_items ? (item - pass->schedule.origin) / pass->schedule.part_items : 0;
}

uint64_t pass_run_items(Pass *pass, Worker *worker, Range items, const atomic_bool *cut) {
    pthread_mutex_lock(&pass->records_lock);
    const uint64_t cutoff = pass->accumulator->records.cutoff;
    pthread_mutex_unlock(&pass->records_lock);
    RecordSet *records = &worker->records;
    if (!records->items.count) records->cutoff = cutoff;
    Batch *batch = &worker->batch;
    batch->records = items.first < records->cutoff ? records : NULL;

    const uint64_t end = pass->job->run(pass->job->context, items, batch, cut);
    if (batch->failure.status != TURBID_OK) pass_fail(pass, &batch->failure);
    if (!record_set_cover(records, (Range){items.first, end})) fail_for_records(pass);
    return end;
}

void pass_fold_records(Pass *pass, Worker *worker) {
    if (!worker->records.items.count) return;
    RecordSet *all = &pass->accumulator->records;
    pthread_mutex_lock(&pass->records_lock);
    const bool is_merged = record_set_merge(all, &worker->records);
    if (!is_merged) record_set_free(all); /* a partly merged set must not be saved */
    pthread_mutex_unlock(&pass->records_lock);
    if (!is_merged) fail_for_records(pass);
    record_set_free(&worker->records);
}
