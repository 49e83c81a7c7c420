/* transport/scorer.h on a processor: adds deposits to a batch. They queue up first, so that adding never
 * waits for the arithmetic.
 */
#ifndef TURBID_BACKEND_CPU_SCORER_H
#define TURBID_BACKEND_CPU_SCORER_H

#include "backend/common/record.h"
#include "backend/cpu/held.h"
#include "tally/detected.h"
#include "tally/tracks.h"
#include "transport/history.h"
#include "transport/scorer.h"

#include <math.h>
#include <stdlib.h>

enum { QUEUE_LENGTH = 64 };

/* Deposits from a few lanes at a time. */
typedef struct {
    uint64_t base; /* the counter that `cells` count from */
    uint32_t length;
    uint32_t cells[QUEUE_LENGTH + LANES], counts[QUEUE_LENGTH + LANES]; /* counts: the bits of floats */
} Queue;

/* Scores that are only part of their histories'. */
typedef struct {
    Queue queue;
    uint32_t subtotals[QUEUE_LENGTH + LANES], photons[QUEUE_LENGTH + LANES];
} PartQueue;

struct Scorer {
    HeldTally *tallies;
    Batch *batch;
    Queue deposits, scores;
    PartQueue parts;
    uint64_t squares; /* as in a Layout */
    const Model *model;
    Subtotal *subtotals;
};

INLINE double queued_counts(const Queue *queue, uint32_t i) {
    float counts;
    memcpy(&counts, &queue->counts[i], sizeof counts);
    return floorf(counts);
}

/* `batch` is a copy, which the compiler can keep in registers. */
INLINE void add_counts(const Scorer *scorer, const Batch *batch, uint64_t counter, double counts) {
    if (!batch->events && counts < 0x1p62) {
        const uint64_t before = batch->counts[counter], after = before + (uint64_t)(int64_t)counts;
        if ((before | after) >> 63 == 0) {
            batch->counts[counter] = after;
            nonzero_mark(batch->nonzero, counter);
            return;
        }
    }
    batch_deposit(scorer->batch, counter, counts);
}

INLINE Batch counters_of(const Scorer *scorer) {
    return (Batch){
        .counts = scorer->batch->counts, .nonzero = scorer->batch->nonzero, .events = scorer->batch->events};
}

CPU_NOINLINE void drain_deposits(Scorer *scorer) {
    Queue *queue = &scorer->deposits;
    const Batch batch = counters_of(scorer);
    const uint64_t base = queue->base;
    for (uint32_t i = 0, length = queue->length; i < length; i++)
        add_counts(scorer, &batch, base + queue->cells[i], queued_counts(queue, i));
    queue->length = 0;
}

INLINE void add_with_square(const Scorer *scorer, const Batch *batch, uint64_t counter, uint64_t squares,
                            double counts, Square square) {
    add_counts(scorer, batch, counter, counts);
    add_counts(scorer, batch, counter + squares, square.low);
    add_counts(scorer, batch, counter + 2 * squares, square.high);
}

/* For a history whose score has gone from `before` to `after`. */
INLINE void add_fourth(const Scorer *scorer, const Batch *batch, uint64_t counter, double before,
                       double after) {
    const uint64_t first = fourths_counter(scorer->model, counter);
    if (!first) return;
    const Fourth from = fourth_of(before), to = fourth_of(after);
    add_counts(scorer, batch, first + to.band, to.counts);
    add_counts(scorer, batch, first + from.band, -from.counts);
}

/* A replay, which has tracks, drops the histories' scores: they were counted in their first run. So does
 * light that runs backwards, which is no part of the scene's. */
INLINE bool drops_scores(const Scorer *scorer) { return scorer->batch->tracks || scorer->model->is_backward; }

CPU_NOINLINE void drain_scores(Scorer *scorer) {
    Queue *queue = &scorer->scores;
    const Batch batch = counters_of(scorer);
    const uint64_t base = queue->base, squares = scorer->squares;
    for (uint32_t i = 0, length = drops_scores(scorer) ? 0 : queue->length; i < length; i++) {
        const double counts = queued_counts(queue, i);
        add_with_square(scorer, &batch, base + queue->cells[i], squares, counts, square_of(counts));
    }
    if (scorer->model->splits)
        for (uint32_t i = 0, length = drops_scores(scorer) ? 0 : queue->length; i < length; i++)
            add_fourth(scorer, &batch, base + queue->cells[i], 0, queued_counts(queue, i));
    queue->length = 0;
}

CPU_NOINLINE void drain_parts(Scorer *scorer) {
    PartQueue *parts = &scorer->parts;
    const Batch batch = counters_of(scorer);
    const uint64_t base = parts->queue.base, squares = scorer->squares;
    const bool splits = scorer->model->splits;
    for (uint32_t i = 0, length = drops_scores(scorer) ? 0 : parts->queue.length; i < length; i++) {
        const double counts = queued_counts(&parts->queue, i);
        const uint64_t counter = base + parts->queue.cells[i];
        Subtotal *subtotal = &scorer->subtotals[parts->subtotals[i]];
        const double before = subtotal_so_far(subtotal, parts->photons[i]);
        add_with_square(scorer, &batch, counter, squares, counts,
                        subtotal_add(subtotal, parts->photons[i], counts));
        if (splits) add_fourth(scorer, &batch, counter, before, before + counts);
    }
    parts->queue.length = 0;
}

/* Returns where the chosen lanes lie in the queue. The caller drains it if it is then full. */
INLINE uint32_t enqueue(Scorer *scorer, Queue *queue, void (*drain)(Scorer *), uint64_t first_counter,
                        vmask lanes, vuint cells, vfloat counts) {
    const uint64_t base = first_counter > UINT32_MAX - 1 - MAX_TALLY_BINS ? first_counter : 0;
    if (base != queue->base) drain(scorer);
    queue->base = base;
    const uint32_t place = queue->length;
    pack_lanes(queue->cells + place, lanes, cells + (uint32_t)(first_counter - base));
    pack_lanes(queue->counts + place, lanes, bits_of(counts));
    queue->length += count_lanes(lanes);
    return place;
}

INLINE void scorer_add(Scorer *scorer, uint64_t first_counter, vmask lanes, vuint cells, vfloat counts) {
    enqueue(scorer, &scorer->deposits, drain_deposits, first_counter, lanes, cells, counts);
    if (scorer->deposits.length >= QUEUE_LENGTH) drain_deposits(scorer);
}

INLINE void scorer_add_history(Scorer *scorer, uint64_t first_counter, vmask lanes, vuint cells,
                               vfloat counts) {
    enqueue(scorer, &scorer->scores, drain_scores, first_counter, lanes, cells, counts);
    if (scorer->scores.length >= QUEUE_LENGTH) drain_scores(scorer);
}

INLINE void scorer_add_part(Scorer *scorer, uint64_t first_counter, vmask lanes, vuint cells, vfloat counts,
                            vuint subtotals, vuint photons) {
    PartQueue *parts = &scorer->parts;
    const uint32_t place = enqueue(scorer, &parts->queue, drain_parts, first_counter, lanes, cells, counts);
    pack_lanes(parts->subtotals + place, lanes, subtotals);
    pack_lanes(parts->photons + place, lanes, photons);
    if (parts->queue.length >= QUEUE_LENGTH) drain_parts(scorer);
}

CPU_NOINLINE void scorer_add_track(Scorer *scorer, uint64_t first_counter, vuint replays, vuint cells,
                                   vfloat counts) {
    uint32_t histories[LANES], places[LANES];
    float amounts[LANES];
    memcpy(histories, &replays, sizeof histories);
    memcpy(places, &cells, sizeof places);
    memcpy(amounts, &counts, sizeof amounts);
    for (uint32_t lane = 0; lane < LANES; lane++)
        if (amounts[lane] >= 1 || amounts[lane] < 0)
            tracks_add(scorer->batch->tracks, histories[lane], first_counter + places[lane],
                       floorf(amounts[lane]));
}

INLINE void scorer_hold(Scorer *scorer, uint32_t tally, uint32_t deposit, vuint cells, vuint counts) {
    HeldTally *held = &scorer->tallies[tally];
    memcpy(held->cells + (size_t)deposit * LANES, &cells, sizeof cells);
    memcpy(held->counts + (size_t)deposit * LANES, &counts, sizeof counts);
}

INLINE void scorer_prepare(Scorer *scorer, const Model *model, uint32_t tally) {
    HeldTally *held = &scorer->tallies[tally];
    if (scorer->batch->tracks) return;
    const uint32_t deposits = model->round_steps * model->hop_deposits;
    held->length = deposits * LANES;
    if (held->is_remote || held->merge_credit > 0) {
        held->length = merge_held(held, deposits);
        held->merge_credit += (int64_t)deposits * LANES - 2 * (int64_t)held->length;
    }
    if (!held->is_remote) return;
    const uint64_t first_counter = MODEL_ARRAY(model, TallyModel, tallies)[tally].first_counter;
    if (!scorer->batch->events) {
        prefetch_held(scorer->batch, held, first_counter);
        return;
    }
    send_held(scorer->batch->events, held, first_counter);
    held->length = 0;
}

INLINE bool scorer_takes_records(const Scorer *scorer) { return scorer->batch->detected; }

CPU_NOINLINE void scorer_add_record(Scorer *scorer, vmask lanes, const vuint *words, const vfloat *paths,
                                    PathShape path_shape, const vuint *lineage) {
    DetectedPhotons *detected = scorer->batch->detected;
    const RecordShape shape = record_shape(detected, path_shape);
    for (uint32_t left = mask_bits(lanes); left; left &= left - 1) {
        uint32_t *record = detected_add(detected, RECORD_SIZE(shape));
        if (record) write_record(record, shape, lowest_lane(left), words, paths, lineage);
        if (!detected->has_lineages) detected_offer(detected);
    }
}

/* The kernel calls it amid floating-point arithmetic, which leaves the integer units idle. */
INLINE void scorer_release(Scorer *scorer, const Model *model, uint32_t step, uint32_t hop_deposits) {
    __asm__ volatile(""); /* keeps gcc from moving this into a loop of its own */
    for (uint32_t tally = 0; tally < model->path_tallies; tally++) {
        const HeldTally *held = &scorer->tallies[tally];
        uint64_t *const counters = held->counters;
        const size_t first = (size_t)step * hop_deposits * LANES;
        for (size_t next = first; next < first + (size_t)hop_deposits * LANES && next < held->length;
             next += LANES) {
            const uint32_t *cells = held->cells + next, *counts = held->counts + next;
            __asm__("" : "+r"(cells), "+r"(counts)); /* or gcc keeps a pointer for each lane, in memory */
#pragma GCC unroll 16
            for (size_t lane = 0; lane < LANES; lane++) counters[cells[lane]] += counts[lane];
        }
    }
}

INLINE void scorer_free(const Scorer *scorer) {
    free(scorer->tallies);
    free(scorer->subtotals);
}

/* For so many histories at once. */
CPU_NOINLINE bool scorer_open(Scorer *scorer, const Model *model, Batch *batch, uint32_t histories) {
    scorer->batch = batch;
    scorer->deposits = scorer->scores = scorer->parts.queue = (Queue){0};
    scorer->squares = model->scores;
    scorer->model = model;
    scorer->tallies = aligned_alloc(_Alignof(HeldTally), (model->path_tallies + 1) * sizeof(HeldTally));
    scorer->subtotals = calloc((size_t)histories * model->subtotals + 1, sizeof(Subtotal));
    if (!scorer->tallies || !scorer->subtotals) {
        scorer_free(scorer);
        return fail(&batch->failure, "out of memory for the histories' scores");
    }
    for (uint32_t i = 0; i < model->path_tallies; i++) {
        const TallyModel *tally = MODEL_ARRAY(model, TallyModel, tallies) + i;
        const bool is_remote = batch->events || tally->cells >= LEAST_PREFETCHED_CELLS;
        HeldTally *held = &scorer->tallies[i];
        held->length = 0;
        held->merge_credit = FIRST_MERGE_CREDIT;
        held->is_remote = is_remote;
        if (batch->events || batch->tracks) continue;
        held->counters = batch->counts + tally->first_counter;
        if (!is_remote)
            nonzero_set(
                batch->nonzero,
                (Range){tally->first_counter, tally->first_counter + tally->cells + tally->outside_cells},
                true);
    }
    return true;
}

CPU_NOINLINE void scorer_close(Scorer *scorer, const Model *model) {
    drain_deposits(scorer);
    drain_scores(scorer);
    drain_parts(scorer);
    for (uint32_t i = 0; i < model->round_steps; i++) scorer_release(scorer, model, i, model->hop_deposits);
    scorer_free(scorer);
}

#endif
