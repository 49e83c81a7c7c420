/* Adds a processor's deposits to a batch. They queue up first, so that adding never waits for the arithmetic.
 */
#ifndef TURBID_BACKEND_CPU_SINK_H
#define TURBID_BACKEND_CPU_SINK_H

#include "lanes/lanes.h"
#include "sums/events.h"
#include "tally/detected.h"
#include "tally/tracks.h"
#include "transport/history.h"
#include "transport/model.h"

#include <math.h>
#include <stdlib.h>

enum { QUEUE_LENGTH = 64, HELD_STEPS = MAX_ROUND_STEPS };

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

/* Deposits from all lanes, held back by one round. */
typedef struct {
    uint32_t cells[LANES], counts[LANES];
} __attribute__((aligned(sizeof(vuint)))) Held;

typedef struct {
    Held held[MAX_ROUND_STEPS];
    uint64_t *counts;
    bool is_far; /* its counters are too many for the cache, or on other ranks */
} TallySink;

typedef struct {
    TallySink tallies[MAX_TALLIES];
    Batch *batch;
    Queue deposits, scores;
    PartQueue parts;
    uint64_t squares; /* as in a Layout */
    Subtotal *subtotals;
    uint64_t nowhere[LANES]; /* takes the held deposits that have left as events */
} Sink;

INLINE double queued_counts(const Queue *queue, uint32_t i) {
    float counts;
    memcpy(&counts, &queue->counts[i], sizeof counts);
    return floorf(counts);
}

/* `batch` is a copy, which the compiler can keep in registers. */
INLINE void add_counts(const Sink *sink, const Batch *batch, uint64_t counter, double counts) {
    if (!batch->events && counts < 0x1p62) {
        const uint64_t before = batch->counts[counter], after = before + (uint64_t)(int64_t)counts;
        if ((before | after) >> 63 == 0) {
            batch->counts[counter] = after;
            nonzero_mark(batch->nonzero, counter);
            return;
        }
    }
    batch_deposit(sink->batch, counter, counts);
}

INLINE Batch counters_of(const Sink *sink) {
    return (Batch){
        .counts = sink->batch->counts, .nonzero = sink->batch->nonzero, .events = sink->batch->events};
}

RARE void drain_deposits(Sink *sink) {
    Queue *queue = &sink->deposits;
    const Batch batch = counters_of(sink);
    const uint64_t base = queue->base;
    for (uint32_t i = 0, length = queue->length; i < length; i++)
        add_counts(sink, &batch, base + queue->cells[i], queued_counts(queue, i));
    queue->length = 0;
}

INLINE void add_with_square(const Sink *sink, const Batch *batch, uint64_t counter, uint64_t squares,
                            double counts, Square square) {
    add_counts(sink, batch, counter, counts);
    add_counts(sink, batch, counter + squares, square.low);
    add_counts(sink, batch, counter + 2 * squares, square.high);
}

/* A replay's histories have been counted already. */
RARE void drain_scores(Sink *sink) {
    Queue *queue = &sink->scores;
    const Batch batch = counters_of(sink);
    const uint64_t base = queue->base, squares = sink->squares;
    for (uint32_t i = 0, length = sink->batch->tracks ? 0 : queue->length; i < length; i++) {
        const double counts = queued_counts(queue, i);
        add_with_square(sink, &batch, base + queue->cells[i], squares, counts, square_of(counts));
    }
    queue->length = 0;
}

RARE void drain_parts(Sink *sink) {
    PartQueue *parts = &sink->parts;
    const Batch batch = counters_of(sink);
    const uint64_t base = parts->queue.base, squares = sink->squares;
    for (uint32_t i = 0, length = sink->batch->tracks ? 0 : parts->queue.length; i < length; i++) {
        const double counts = queued_counts(&parts->queue, i);
        add_with_square(sink, &batch, base + parts->queue.cells[i], squares, counts,
                        subtotal_add(&sink->subtotals[parts->subtotals[i]], parts->photons[i], counts));
    }
    parts->queue.length = 0;
}

/* Returns where the chosen lanes lie in the queue. The caller drains it if it is then full. */
INLINE uint32_t enqueue(Sink *sink, Queue *queue, void (*drain)(Sink *), uint64_t first_counter, vmask lanes,
                        vuint cells, vfloat counts) {
    const uint64_t base = first_counter > UINT32_MAX - 1 - MAX_TALLY_BINS ? first_counter : 0;
    if (base != queue->base) drain(sink);
    queue->base = base;
    const uint32_t place = queue->length;
    pack_lanes(queue->cells + place, lanes, cells + (uint32_t)(first_counter - base));
    pack_lanes(queue->counts + place, lanes, bits_of(counts));
    queue->length += (uint32_t)__builtin_popcount(mask_bits(lanes));
    return place;
}

/* Counts of either sign and any size, rounded down, from the chosen lanes. */
INLINE void sink_add_some(Sink *sink, uint64_t first_counter, vmask lanes, vuint cells, vfloat counts) {
    enqueue(sink, &sink->deposits, drain_deposits, first_counter, lanes, cells, counts);
    if (sink->deposits.length >= QUEUE_LENGTH) drain_deposits(sink);
}

/* The same for a history's whole score, whose square is summed too. */
INLINE void sink_score(Sink *sink, uint64_t first_counter, vmask lanes, vuint cells, vfloat counts) {
    enqueue(sink, &sink->scores, drain_scores, first_counter, lanes, cells, counts);
    if (sink->scores.length >= QUEUE_LENGTH) drain_scores(sink);
}

/* The same for a part of its score. */
INLINE void sink_score_part(Sink *sink, uint64_t first_counter, vmask lanes, vuint cells, vfloat counts,
                            vuint subtotals, vuint photons) {
    PartQueue *parts = &sink->parts;
    const uint32_t place = enqueue(sink, &parts->queue, drain_parts, first_counter, lanes, cells, counts);
    pack_lanes(parts->subtotals + place, lanes, subtotals);
    pack_lanes(parts->photons + place, lanes, photons);
    if (parts->queue.length >= QUEUE_LENGTH) drain_parts(sink);
}

/* A step of a replay, in every lane. */
RARE void sink_track(Sink *sink, uint64_t first_counter, vuint replays, vuint cells, vfloat counts) {
    uint32_t histories[LANES], places[LANES];
    float amounts[LANES];
    memcpy(histories, &replays, sizeof histories);
    memcpy(places, &cells, sizeof places);
    memcpy(amounts, &counts, sizeof amounts);
    for (uint32_t lane = 0; lane < LANES; lane++)
        if (amounts[lane] >= 1)
            tracks_add(sink->batch->tracks, histories[lane], first_counter + places[lane],
                       floorf(amounts[lane]));
}

/* Counts below 2^31, from every lane. */
INLINE void sink_hold(Sink *sink, uint32_t tally, uint32_t step, vuint cells, vuint counts) {
    Held *held = &sink->tallies[tally].held[step];
    memcpy(held->cells, &cells, sizeof cells);
    memcpy(held->counts, &counts, sizeof counts);
}

RARE void send_held(Events *events, Held *held, uint32_t steps, uint64_t first_counter) {
    for (const Held *end = held + steps; held < end; held++) {
        uint32_t offsets[LANES]; /* in a loop of their own, which becomes a few vector instructions */
        for (uint32_t lane = 0; lane < LANES; lane++)
            offsets[lane] = event_slot((uint32_t)first_counter + held->cells[lane]) * (uint32_t)sizeof(Event);
        __asm__ volatile("" : : "r"(offsets) : "memory"); /* loads are quicker than taking lanes apart */
#pragma GCC unroll 16
        for (uint32_t lane = 0; lane < LANES; lane++)
            events_add_in(events, (Event *)(void *)((char *)events->slots + offsets[lane]),
                          first_counter + held->cells[lane], held->counts[lane]);
        for (uint32_t lane = 0; lane < LANES; lane++) held->cells[lane] = lane;
    }
}

/* Has the counters fetched while the next round runs. */
RARE void expect_held(const Batch *batch, const Held *held, uint32_t steps, uint64_t first_counter) {
    const uint64_t *const counts = batch->counts;
    uint8_t *const blocks = batch->nonzero.blocks;
    for (const Held *end = held + steps; held < end; held++)
        for (uint32_t lane = 0; lane < LANES; lane++) {
            const uint64_t counter = first_counter + held->cells[lane];
            __builtin_prefetch(&counts[counter], 1, 2);
            if (blocks) blocks[counter / BLOCK_COUNTERS] = true;
        }
}

/* After a round's deposits in a tally. */
INLINE void sink_prepare(Sink *sink, const Model *model, uint32_t tally) {
    TallySink *to = &sink->tallies[tally];
    if (!to->is_far) return;
    const uint64_t first_counter = MODEL_ARRAY(model, TallyModel, tallies)[tally].first_counter;
    if (sink->batch->events)
        send_held(sink->batch->events, to->held, model->round_steps, first_counter);
    else
        expect_held(sink->batch, to->held, model->round_steps, first_counter);
}

INLINE bool sink_takes_records(const Sink *sink) { return sink->batch->detected; }

/* Without `paths` they are 0. */
RARE void sink_record(Sink *sink, vmask lanes, const vuint words[RECORD_PATHS], const vfloat *paths,
                      uint32_t path_count) {
    DetectedPhotons *detected = sink->batch->detected;
    const uint32_t length = detected->is_brief ? BRIEF_RECORD_WORDS : RECORD_PATHS + path_count;
    for (uint32_t left = mask_bits(lanes); left; left &= left - 1) {
        const size_t lane = (size_t)__builtin_ctz(left) * sizeof(uint32_t);
        uint32_t *record = detected_add(detected, length);
        for (uint32_t i = 0; record && i < length; i++) {
            record[i] = 0;
            if (i < RECORD_PATHS)
                memcpy(&record[i], (const char *)&words[i] + lane, sizeof *record);
            else if (paths)
                memcpy(&record[i], (const char *)&paths[i - RECORD_PATHS] + lane, sizeof *record);
        }
        if (detected->take && detected->count >= detected->take_at) detected->take(detected);
    }
}

/* Call it once before each sink_hold, amid arithmetic, which leaves the integer units idle. */
INLINE void sink_release(Sink *sink, const Model *model, uint32_t step) {
    __asm__ volatile(""); /* keeps gcc from moving this into a loop of its own */
    for (uint32_t tally = 0; tally < model->path_tallies; tally++) {
        const Held *held = &sink->tallies[tally].held[step];
        uint64_t *const counters = sink->tallies[tally].counts;
#pragma GCC unroll 16
        for (uint32_t lane = 0; lane < LANES; lane++) counters[held->cells[lane]] += held->counts[lane];
    }
}

/* Intel's third cache is slow enough for prefetching to pay as soon as a tally outgrows the second. */
INLINE uint32_t least_far_cells(void) {
#ifdef __x86_64__
    if (__builtin_cpu_is("intel")) return 1 << 17;
#endif
    return MAPPED_FROM_COUNTERS;
}

/* For so many histories at once. */
RARE bool sink_open(Sink *sink, const Model *model, Batch *batch, uint32_t histories) {
    sink->batch = batch;
    sink->deposits = sink->scores = sink->parts.queue = (Queue){0};
    sink->squares = model->scores;
    memset(sink->nowhere, 0, sizeof sink->nowhere);
    for (uint32_t i = 0; i < model->path_tallies; i++) {
        const TallyModel *tally = MODEL_ARRAY(model, TallyModel, tallies) + i;
        const bool is_far = batch->events || tally->cells >= least_far_cells();
        sink->tallies[i] = (TallySink){.counts = sink->nowhere, .is_far = is_far && !batch->tracks};
        if (batch->events || batch->tracks) continue;
        sink->tallies[i].counts = batch->counts + tally->first_counter;
        if (!is_far)
            nonzero_set(
                batch->nonzero,
                (Range){tally->first_counter, tally->first_counter + tally->cells + tally->outside_cells},
                true);
    }
    sink->subtotals = calloc((size_t)histories * model->subtotals + 1, sizeof(Subtotal));
    return sink->subtotals || fail(&batch->failure, "out of memory for the histories' scores");
}

RARE void sink_close(Sink *sink, const Model *model) {
    drain_deposits(sink);
    drain_scores(sink);
    drain_parts(sink);
    for (uint32_t i = 0; i < model->round_steps; i++) sink_release(sink, model, i);
    free(sink->subtotals);
}

#endif
