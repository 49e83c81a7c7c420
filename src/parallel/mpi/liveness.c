#include "parallel/mpi/liveness.h"

#include <math.h>
#include <stdlib.h>

bool liveness_create(Liveness *liveness, uint32_t first, uint32_t end, double now) {
    *liveness = (Liveness){first, end, calloc(end, sizeof(double)), now, calloc(end, sizeof(uint32_t)), 0};
    for (uint32_t rank = first; liveness->heard && rank < end; rank++) liveness->heard[rank] = now;
    return liveness->heard && liveness->lost;
}

void liveness_free(Liveness *liveness) {
    free(liveness->heard);
    free(liveness->lost);
}

bool liveness_is_lost(const Liveness *liveness, uint32_t rank) {
    return rank < liveness->end && liveness->heard[rank] == INFINITY;
}

void liveness_hear(Liveness *liveness, uint32_t rank, double now) {
    liveness->heard[rank] = fmax(liveness->heard[rank], now);
}

void liveness_lose(Liveness *liveness, uint32_t rank) {
    if (liveness_is_lost(liveness, rank)) return;
    liveness->heard[rank] = INFINITY;
    liveness->lost[liveness->lost_count] = rank;
    liveness->lost_count++;
}

void liveness_look(Liveness *liveness, double now, double timeout) {
    /* A watcher that was itself paused has not been listening. */
    const bool was_paused = now - liveness->last_look > timeout / 2;
    liveness->last_look = now;
    for (uint32_t rank = liveness->first; rank < liveness->end; rank++) {
        if (was_paused) liveness_hear(liveness, rank, now);
        if (now - liveness->heard[rank] > timeout) liveness_lose(liveness, rank);
    }
}
