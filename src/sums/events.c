#include "sums/events.h"

static void send_leaving(Events *events) {
    events->send(events->sender, events->leaving, events->leaving_count);
    events->leaving_count = 0;
}

static void leave(Events *events, uint64_t counter, int64_t amount) {
    events->leaving[events->leaving_count++] = (Event){counter, amount};
    if (events->leaving_count == EVENTS_AT_ONCE) send_leaving(events);
}

static bool is_within(Int128 amount, uint32_t bits) {
    return amount < (Int128)1 << bits && amount > -((Int128)1 << bits);
}

void events_add_large(Events *events, uint64_t counter, Int128 amount) {
    if (is_within(amount, 62)) {
        leave(events, counter, (int64_t)amount);
    } else {
        const int64_t low = (int64_t)amount & INT64_MAX;
        leave(events, counter | EVENT_CARRY, (int64_t)(amount >> 63));
        leave(events, counter, low / 2);
        leave(events, counter, low - low / 2);
    }
    if (events->derivation.derive)
        events->derivation.derive(events->derivation.context, events, counter, amount);
}

void events_replace(Events *events, Event *slot, uint64_t counter, int64_t amount) {
    if (!amount) return;
    const Event evicted = *slot;
    *slot = (Event){counter, amount};
    if (evicted.amount) events_add_large(events, evicted.counter, evicted.amount);
}

void events_add_any(Events *events, uint64_t counter, Int128 amount) {
    if (is_within(amount, 63))
        events_add(events, counter, (int64_t)amount);
    else
        events_add_large(events, counter, amount);
}

void events_flush(Events *events) {
    /* What is derived may come to a slot that has been passed. */
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (Event *slot = events->slots; slot < events->slots + EVENT_SLOTS; slot++) {
            const int64_t amount = slot->amount;
            if (!amount) continue;
            slot->amount = 0;
            events_add_large(events, slot->counter, amount);
            goes_on = events->derivation.derive;
        }
    }
    send_leaving(events);
}

void batch_deposit(Batch *batch, uint64_t counter, double counts) {
    /* Converting to 128 bits is a slow call. */
    const Int128 amount = counts < 0x1p62 && counts > -0x1p62 ? (int64_t)counts : (Int128)counts;
    if (batch->events)
        events_add_any(batch->events, counter, amount);
    else
        batch_add(batch, counter, amount);
}
