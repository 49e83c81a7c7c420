#include "parallel/engine/accumulator.h"

#include <inttypes.h>

bool accumulator_create(Accumulator *accumulator, uint64_t counters, TurbidError *error) {
    *accumulator = (Accumulator){0};
    return sums_create(&accumulator->sums, counters, error);
}

void accumulator_free(Accumulator *accumulator) {
    sums_free(&accumulator->sums);
    range_set_free(&accumulator->items);
    record_set_free(&accumulator->records);
}

void accumulator_clear(Accumulator *accumulator) {
    if (!accumulator->sums.remote) sums_clear(&accumulator->sums);
    accumulator->sums.items = accumulator->sums.batches = 0;
    range_set_free(&accumulator->items);
    record_set_free(&accumulator->records);
}

bool accumulator_note_items(Accumulator *accumulator, const Range *items, size_t count, uint64_t batches,
                            TurbidError *error) {
    for (size_t i = 0; i < count; i++) {
        if (range_set_overlap(&accumulator->items, items[i]))
            return fail(error, "numbers from %" PRIu64 " were run twice: this is a fault in turbid",
                        items[i].first);
        if (!range_set_add(&accumulator->items, items[i])) return fail(error, "out of memory");
        accumulator->sums.items += range_size(items[i]);
    }
    accumulator->sums.batches += batches;
    return true;
}

bool accumulator_missing(const Accumulator *accumulator, const RangeSet *wanted, RangeSet *missing,
                         TurbidError *error) {
    *missing = (RangeSet){0};
    bool ok = true;
    for (size_t i = 0; ok && i < wanted->count; i++) ok = range_set_add(missing, wanted->ranges[i]);
    for (size_t i = 0; ok && i < accumulator->items.count; i++)
        ok = range_set_remove(missing, accumulator->items.ranges[i]);
    return ok || fail(error, "out of memory");
}
