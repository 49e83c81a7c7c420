/* One thread's deposits on their way to the ranks that own the counters. A small table combines those for one
 * counter, until another counter needs its slot. */
#ifndef TURBID_SUMS_EVENTS_H
#define TURBID_SUMS_EVENTS_H

#include "sums/batch.h"

typedef struct {
    uint64_t counter; /* with EVENT_CARRY, the amount counts 2^63s */
    int64_t amount;   /* within 2^62 of 0 once it leaves its slot */
} Event;
#define EVENT_CARRY (UINT64_C(1) << 63)

enum { SLOT_BITS = 17, EVENT_SLOTS = 1 << SLOT_BITS, EVENTS_AT_ONCE = 1 << 12 };

/* For counters that are sums of others: adds to `events` what follows from an amount in one counter. */
typedef struct {
    void (*derive)(const void *context, struct Events *events, uint64_t counter, Int128 amount); /* or NULL */
    const void *context;
} Derivation;

typedef struct Events {
    Event slots[EVENT_SLOTS], leaving[EVENTS_AT_ONCE];
    uint32_t leaving_count;
    Derivation derivation;
    void (*send)(void *sender, const Event *events, uint32_t count);
    void *sender;
} Events;

/* Passes the table by. */
void events_add_large(Events *events, uint64_t counter, Int128 amount);
/* Sends on all that it holds. */
void events_flush(Events *events);

/* Neighbouring counters have neighbouring slots. */
static inline uint32_t event_slot(uint32_t counter) {
    return (counter + (counter >> SLOT_BITS) * 81007) % EVENT_SLOTS;
}
void events_replace(Events *events, Event *slot, uint64_t counter, int64_t amount);

static inline void events_add_in(Events *events, Event *slot, uint64_t counter, int64_t amount) {
    int64_t sum;
    if (__builtin_expect(slot->counter == counter && !__builtin_add_overflow(slot->amount, amount, &sum),
                         true))
        slot->amount = sum;
    else
        events_replace(events, slot, counter, amount);
}

static inline void events_add(Events *events, uint64_t counter, int64_t amount) {
    events_add_in(events, &events->slots[event_slot((uint32_t)counter)], counter, amount);
}

/* The quicker of the two that takes the amount. */
void events_add_any(Events *events, uint64_t counter, Int128 amount);

/* Adds to a batch or to its events. A fraction is dropped. */
void batch_deposit(Batch *batch, uint64_t counter, double counts);

#endif
