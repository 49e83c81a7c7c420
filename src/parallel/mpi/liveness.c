#include "parallel/mpi/liveness.h"

#include <math.h>
#include <stdlib.h>

bool liveness_create(Liveness *liveness, uint32_t first, uint32_t end, double now) {
    *liveness = (Liveness){.heard = calloc(end, sizeof(double)),
                           .is_silent = calloc(end, sizeof(atomic_bool)),
                           .last_look = now};
    if (!liveness->heard || !liveness->is_silent) return false;
    liveness->first = first;
    liveness->end = end;
    for (uint32_t rank = first; rank < end; rank++) liveness->heard[rank] = now;
    return true;
}

void liveness_free(Liveness *liveness) {
    free(liveness->heard);
    free(liveness->is_silent);
}

static bool is_watched(const Liveness *liveness, uint32_t rank) {
    return rank >= liveness->first && rank < liveness->end;
}

bool liveness_is_silent(const Liveness *liveness, uint32_t rank) {
    return is_watched(liveness, rank) && liveness->is_silent[rank];
}

void liveness_hear(Liveness *liveness, uint32_t rank, double now) {
    if (!is_watched(liveness, rank)) return;
    liveness->heard[rank] = fmax(liveness->heard[rank], now);
    if (!liveness->is_silent[rank]) return;
    liveness->is_silent[rank] = false;
    liveness->silent_count--;
    liveness->changes++;
}

void liveness_silence(Liveness *liveness, uint32_t rank) {
    if (!is_watched(liveness, rank) || liveness->is_silent[rank]) return;
    liveness->is_silent[rank] = true;
    liveness->silent_count++;
    liveness->changes++;
}

void liveness_look(Liveness *liveness, double now, double timeout) {
    /* A watcher that was itself paused has not been listening. */
    const bool was_paused = now - liveness->last_look > timeout / 2;
    liveness->last_look = now;
    for (uint32_t rank = liveness->first; rank < liveness->end; rank++) {
        if (was_paused) liveness->heard[rank] = now;
        if (now - liveness->heard[rank] > timeout) liveness_silence(liveness, rank);
    }
}
