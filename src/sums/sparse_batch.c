#include "sums/sparse_batch.h"

#include "base/pages.h"

#include <stdlib.h>

/* Sorting a deposit takes about as long as searching this many counters. */
enum { COUNTERS_PER_DEPOSIT = 128, USUAL_DEPOSITS_PER_ITEM = 256, LEAST_COUNTERS = 1 << 22 };

struct SparseBatch {
    Events events;
    Batch *batch;
    Event *list; /* NULL once it has overflowed; by counter, after the batch's end */
    uint64_t count, room;
};

bool suits_sparse_batch(uint64_t counters, uint64_t items) {
    return counters >= LEAST_COUNTERS && items <= counters / COUNTERS_PER_DEPOSIT / USUAL_DEPOSITS_PER_ITEM;
}

static uint64_t event_counter(Event event) { return event.counter & ~EVENT_CARRY; }

static Int128 event_amount(Event event) {
    return event.counter & EVENT_CARRY ? event.amount * ((Int128)1 << 63) : event.amount;
}

static void spill(Batch *batch, const Event *events, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) batch_add(batch, event_counter(events[i]), event_amount(events[i]));
}

static void take_events(void *context, const Event *events, uint32_t count) {
    SparseBatch *sparse = context;
    if (sparse->list && sparse->count + count > sparse->room) {
        spill(sparse->batch, sparse->list, sparse->count);
        pages_release(sparse->list, sparse->room, sizeof *sparse->list);
        sparse->list = NULL;
        sparse->count = 0;
    }
    if (!sparse->list) spill(sparse->batch, events, count);
    for (uint32_t i = 0; sparse->list && i < count; i++) sparse->list[sparse->count++] = events[i];
}

SparseBatch *sparse_batch_create(Batch *batch) {
    SparseBatch *sparse = calloc(1, sizeof *sparse);
    if (!sparse) return NULL;
    sparse->events.send = take_events;
    sparse->events.sender = sparse;
    sparse->batch = batch;
    sparse->room = batch->counters / COUNTERS_PER_DEPOSIT;
    sparse->list = pages_reserve(sparse->room, sizeof *sparse->list);
    return sparse;
}

void sparse_batch_free(SparseBatch *sparse) {
    if (sparse) pages_release(sparse->list, sparse->room, sizeof *sparse->list);
    free(sparse);
}

void sparse_batch_begin(SparseBatch *sparse, Derivation derivation) {
    sparse->events.derivation = derivation;
    if (sparse->list) sparse->batch->events = &sparse->events;
}

static int compare_counters(const void *one, const void *other) {
    const uint64_t a = event_counter(*(const Event *)one), b = event_counter(*(const Event *)other);
    return (a > b) - (a < b);
}

void sparse_batch_end(SparseBatch *sparse) {
    if (!sparse->batch->events) return;
    events_flush(&sparse->events);
    sparse->batch->events = NULL;
    if (sparse->list) qsort(sparse->list, sparse->count, sizeof *sparse->list, compare_counters);
}

/* The place of the first deposit in that counter or a later one. */
static uint64_t lower_bound(const SparseBatch *sparse, uint64_t counter) {
    Range places = {0, sparse->count};
    while (range_size(places)) {
        const uint64_t middle = places.first + range_size(places) / 2;
        if (event_counter(sparse->list[middle]) < counter)
            places.first = middle + 1;
        else
            places.end = middle;
    }
    return places.first;
}

void sparse_batch_fold(Sums *sums, const SparseBatch *sparse, uint64_t items, uint64_t stripe,
                       uint64_t stripes) {
    const Range counters = stripe_of(sparse->batch->counters, stripe, stripes);
    const double per_item = 1 / (double)items;
    for (uint64_t i = lower_bound(sparse, counters.first), end = lower_bound(sparse, counters.end);
         i < end;) {
        const uint64_t counter = event_counter(sparse->list[i]);
        Int128 total = 0;
        for (; i < end && event_counter(sparse->list[i]) == counter; i++)
            total += event_amount(sparse->list[i]);
        const double rounded = (double)total;
        sums_add_at(sums, counter,
                    (StoredSum){{(uint64_t)total, (uint64_t)(total >> 64)}, rounded * rounded * per_item});
    }
}

void sparse_batch_clear(SparseBatch *sparse) { sparse->count = 0; }
