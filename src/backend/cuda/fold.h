/* What one thread of a GPU does to fold a batch: see GpuFold. */
#ifndef TURBID_BACKEND_CUDA_FOLD_H
#define TURBID_BACKEND_CUDA_FOLD_H

#include "backend/common/derived.h"
#include "backend/cuda/atomic.h"
#include "backend/cuda/work.h"
#include "sums/nonzero.h"

INLINE Wide wide_sum(Wide one, Wide other) {
    const Wide sum = {one.low + other.low, one.high + other.high + (one.low > ~other.low)};
    return sum;
}

/* The low word counts as signed, so that a small negative number loses nothing. */
INLINE double wide_square(Wide number) {
    const double rounded =
        (double)(int64_t)(number.high + (number.low >> 63)) * 0x1p64 + (double)(int64_t)number.low;
    return rounded * rounded;
}

INLINE Wide counter_value(const GpuBatch *batch, uint64_t counter) {
    Wide value = {0, batch->wraps[counter]};
    for (uint64_t copy = 0; copy < batch->copies; copy++)
        value = wide_sum(value, (Wide){batch->counts[copy * batch->counters + counter], 0});
    return value;
}

/* The threads take the tally's counters in the scene, and then in each perturbation. */
INLINE void derive_counter(const Model *model, const GpuFold *fold, uint64_t thread) {
    const TallyModel *tally = MODEL_ARRAY(model, TallyModel, tallies) + fold->tally;
    const uint64_t each = tally->cells * TALLY_WIDTH(tally), offset = thread % each,
                   row = thread / each * model->perturbation_counters;
    const GpuBatch *batch = &fold->batch;
    const Wide value = counter_value(batch, row + tally->first_counter + offset);
    if (!(value.low | value.high)) return;
    uint64_t derived[MAX_TALLIES + 1];
    const uint32_t count = list_derived(model, fold->tally, offset, derived);
    uint64_t *counts = batch->counts + thread % batch->copies * batch->counters;
    for (uint32_t i = 0; i < count; i++)
        add_wide(&counts[row + derived[i]], &batch->wraps[row + derived[i]], value);
}

INLINE void fold_counter(const GpuFold *fold, uint64_t counter) {
    const GpuBatch *batch = &fold->batch;
    const GpuSums *sums = &fold->sums;
    const Wide value = counter_value(batch, counter);
    for (uint64_t copy = 0; copy < batch->copies; copy++) batch->counts[copy * batch->counters + counter] = 0;
    batch->wraps[counter] = 0;
    if (!(value.low | value.high)) return;
    const Wide sum = wide_sum(value, (Wide){sums->low[counter], sums->high[counter]});
    sums->low[counter] = sum.low;
    sums->high[counter] = sum.high;
    sums->squares[counter] += wide_square(value) * fold->per_photon;
    sums->marks[GPU_HAS_COUNTS][counter / BLOCK_COUNTERS] = 1;
}

INLINE void finish_counter(const GpuFold *fold, uint64_t counter) {
    const GpuSums *sums = &fold->sums;
    const Wide sum = {sums->low[counter], sums->high[counter]};
    sums->low[counter] = sum.low & INT64_MAX;
    sums->high[counter] = sum.high << 1 | sum.low >> 63;
    sums->squares[counter] -= wide_square(sum) * fold->per_photon;
    if (sums->high[counter]) sums->marks[GPU_HAS_CARRIES][counter / BLOCK_COUNTERS] = 1;
}

INLINE void fold_in_thread(const Model *model, const GpuFold *fold, uint64_t thread) {
    if (fold->stage == FOLD_DERIVE) derive_counter(model, fold, thread);
    if (fold->stage == FOLD_BATCH) fold_counter(fold, thread);
    if (fold->stage == FOLD_FINISH) finish_counter(fold, thread);
}

#endif
