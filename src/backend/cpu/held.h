/* The deposits along paths that a processor holds back for a round: see scorer_hold in transport/scorer.h. */
#ifndef TURBID_BACKEND_CPU_HELD_H
#define TURBID_BACKEND_CPU_HELD_H

#include "lanes/lanes.h"
#include "sums/batch.h"
#include "sums/events.h"
#include "transport/model.h"

enum { FIRST_MERGE_CREDIT = 1 << 12 };
/* Prefetching pays as soon as a tally outgrows the second cache. */
enum { LEAST_PREFETCHED_CELLS = 1 << 17 };

/* A round's deposits in one tally, held back by one round. They are added LANES at a time. */
typedef struct {
    uint32_t cells[(MAX_ROUND_DEPOSITS + 1) * LANES], counts[(MAX_ROUND_DEPOSITS + 1) * LANES];
    uint64_t *counters;
    uint32_t length;
    /* Merging pays while it halves the deposits. This adds up by how much it has done better than that. */
    int64_t merge_credit;
    bool is_remote; /* its counters are too many for the cache, or on other ranks */
} __attribute__((aligned(64))) HeldTally;

INLINE void keep_held(HeldTally *held, uint32_t *length, vmask lanes, vuint cells, vuint counts) {
    pack_lanes(held->cells + *length, lanes, cells);
    pack_lanes(held->counts + *length, lanes, counts);
    *length += (uint32_t)__builtin_popcount(mask_bits(lanes));
}

/* Adds up each lane's consecutive deposits in one cell, which is exact. Returns the new length. */
INLINE uint32_t merge_held(HeldTally *held, uint32_t deposits) {
    vuint cells, counts, next_cells, next_counts;
    memcpy(&cells, held->cells, sizeof cells);
    memcpy(&counts, held->counts, sizeof counts);
    uint32_t length = 0;
    for (size_t i = 1; i < deposits; i++) {
        memcpy(&next_cells, held->cells + i * LANES, sizeof cells);
        memcpy(&next_counts, held->counts + i * LANES, sizeof counts);
        /* Two counts below 2^31 cannot wrap. */
        const vmask goes_on = except(equal(next_cells, cells), is_negative(from_bits(counts)));
        keep_held(held, &length, except(all_lanes(), goes_on), cells, counts);
        counts = select_uint(goes_on, counts, vu(0)) + next_counts;
        cells = next_cells;
    }
    keep_held(held, &length, less_uint(vu(0), counts), cells, counts);
    /* The last LANES are filled up with zeros for cells that are in use. */
    memcpy(held->cells + length, &cells, sizeof cells);
    memset(held->counts + length, 0, sizeof counts);
    return (length + LANES - 1) / LANES * LANES;
}

CPU_NOINLINE void send_held(Events *events, const HeldTally *held, uint64_t first_counter) {
    for (uint32_t first = 0; first < held->length; first += LANES) {
        const uint32_t *cells = held->cells + first, *counts = held->counts + first;
        uint32_t offsets[LANES]; /* in a loop of their own, which becomes a few vector instructions */
        for (uint32_t lane = 0; lane < LANES; lane++)
            offsets[lane] = event_slot((uint32_t)first_counter + cells[lane]) * (uint32_t)sizeof(Event);
        __asm__ volatile("" : : "r"(offsets) : "memory"); /* loads are quicker than taking lanes apart */
#pragma GCC unroll 16
        for (uint32_t lane = 0; lane < LANES; lane++)
            events_add_in(events, (Event *)(void *)((char *)events->slots + offsets[lane]),
                          first_counter + cells[lane], counts[lane]);
    }
}

/* Has the counters fetched while the next round runs. */
CPU_NOINLINE void prefetch_held(const Batch *batch, const HeldTally *held, uint64_t first_counter) {
    const uint64_t *const counts = batch->counts;
    uint8_t *const blocks = batch->nonzero.blocks;
    for (const uint32_t *cells = held->cells, *end = cells + held->length; cells < end; cells += LANES)
#pragma GCC unroll 16
        for (uint32_t lane = 0; lane < LANES; lane++) {
            const uint64_t counter = first_counter + cells[lane];
            __builtin_prefetch(&counts[counter], 1, 2);
            if (blocks) blocks[counter / BLOCK_COUNTERS] = true;
        }
}

#endif
