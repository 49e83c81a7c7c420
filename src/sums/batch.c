#include "sums/batch.h"

#include "base/pages.h"

#include <inttypes.h>
#include <stdlib.h>

bool batch_create(Batch *batch, uint64_t counters, TurbidError *error) {
    *batch = (Batch){.counters = counters,
                     .counts = pages_reserve(counters, sizeof(uint64_t)),
                     .carries = pages_reserve(counters, sizeof(int64_t))};
    pages_prefer_huge(batch->counts, counters * sizeof(uint64_t));
    if (batch->counts && batch->carries && nonzero_create(&batch->nonzero, counters)) return true;
    batch_free(batch);
    return fail(error, "out of memory for a scoring array of %" PRIu64 " bins", counters);
}

bool batch_add_scatter(Batch *batch, TurbidError *error) {
    if (!batch->scatter) batch->scatter = pages_reserve(batch->counters, sizeof(double));
    return batch->scatter || fail(error, "out of memory for the errors of %" PRIu64 " bins", batch->counters);
}

void batch_free(Batch *batch) {
    pages_release(batch->scatter, batch->counters, sizeof(double));
    pages_release(batch->counts, batch->counters, sizeof(uint64_t));
    pages_release(batch->carries, batch->counters, sizeof(int64_t));
    free(batch->nonzero.blocks);
    *batch = (Batch){0};
}

Batch batch_span(const Batch *batch, uint64_t first, uint64_t count) {
    return (Batch){count, batch->counts + first, batch->carries + first,
                   .nonzero = {batch->nonzero.blocks, batch->nonzero.offset + first}};
}

void batch_add(Batch *batch, uint64_t counter, Int128 amount) {
    const Int128 total = batch->counts[counter] + amount;
    batch->counts[counter] = (uint64_t)total & INT64_MAX;
    if (total >> 63) batch->carries[counter] += (int64_t)(total >> 63);
    nonzero_mark(batch->nonzero, counter);
}

Int128 batch_total(const Batch *batch, uint64_t first, uint32_t count) {
    uint64_t low = 0, high = 0,
             carries = 0; /* in halves, so that the loop needs no carry and becomes vectors */
    for (uint64_t i = first; i < first + count; i++) {
        low += batch->counts[i] & UINT32_MAX;
        high += batch->counts[i] >> 32;
        carries += (uint64_t)batch->carries[i];
    }
    return low + ((Int128)high << 32) + (int64_t)carries * ((Int128)1 << 63);
}

void batch_carry(Batch *batch) {
    EACH_NONZERO_RUN(run, batch->nonzero, 0, batch->counters) {
        for (uint64_t i = run.first; i < run.end; i++)
            if (batch->counts[i] >> 63) batch_add(batch, i, 0);
    }
}

void batch_clear(Batch *batch) {
    EACH_NONZERO_RUN(run, batch->nonzero, 0, batch->counters) {
        for (uint64_t i = run.first; i < run.end; i++) {
            if (batch->counts[i]) batch->counts[i] = 0;
            if (batch->carries[i]) batch->carries[i] = 0;
            if (batch->scatter) batch->scatter[i] = 0;
        }
        nonzero_set(batch->nonzero, run, false);
    }
}
