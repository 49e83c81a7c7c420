#include "tally/tracks.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 1 << 10 };

/* The track's own slot, or else the free one that it would take. The hash is Fibonacci's. */
static Track *slot_of(const Tracks *tracks, uint32_t history, uint64_t counter) {
    const uint64_t hash = (counter ^ (uint64_t)history << 40) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t i = hash >> (__builtin_clzll(tracks->capacity) + 1);; i = (i + 1) & (tracks->capacity - 1)) {
        Track *slot = &tracks->slots[i];
        if (slot->counts == 0 || (slot->counter == counter && slot->history == history)) return slot;
    }
}

static bool grow(Tracks *tracks) {
    const size_t capacity = tracks->capacity ? 2 * tracks->capacity : FIRST_CAPACITY;
    const Tracks grown = {calloc(capacity, sizeof(Track)), tracks->count, capacity, tracks->out_of_memory};
    tracks->out_of_memory |= !grown.slots;
    if (!grown.slots) return false;
    for (size_t i = 0; i < tracks->capacity; i++)
        if (tracks->slots[i].counts != 0)
            *slot_of(&grown, tracks->slots[i].history, tracks->slots[i].counter) = tracks->slots[i];
    free(tracks->slots);
    *tracks = grown;
    return true;
}

void tracks_add(Tracks *tracks, uint32_t history, uint64_t counter, double counts) {
    if (2 * tracks->count >= tracks->capacity && !grow(tracks)) return;
    if (counts < 0) history = UINT32_MAX; /* they stay apart, as a track that came back to 0 would be lost */
    Track *slot = slot_of(tracks, history, counter);
    tracks->count += slot->counts == 0;
    *slot = (Track){counter, history, slot->counts + counts};
}
