/* What one thread of a GPU does: it is a back end with one lane. The including file defines
 * uint64_t fetch_and_add(uint64_t *, uint64_t), which is atomic. */
#ifndef TURBID_BACKEND_CUDA_THREAD_H
#define TURBID_BACKEND_CUDA_THREAD_H

#include "backend/cuda/work.h"
#include "lanes/lanes.h"
#include "tally/detected.h"
#include "transport/history.h"

typedef struct {
    const Model *model;
    const GpuWork *work;
    uint64_t *counts; /* this block's copy */
} Sink;

/* Other threads hide the wait for memory, so a step is scored at once. */
enum { HELD_STEPS = 1 };
enum { ROUNDS_BETWEEN_ORDERS = 1024 };

/* Adds high * 2^64 + low, in two's complement. */
INLINE void add_wide(const Sink *sink, uint64_t counter, uint64_t low, uint64_t high) {
    if (low) high += fetch_and_add(&sink->counts[counter], low) > ~low;
    if (high) fetch_and_add(&sink->work->wraps[counter], high);
}

/* A whole number of any size, or above -2^63. */
INLINE void add_whole(const Sink *sink, uint64_t counter, double whole) {
    const double high = whole < 0x1p63 ? 0 : floor(whole * 0x1p-64);
    if (whole < 0)
        add_wide(sink, counter, (uint64_t)(int64_t)whole, UINT64_MAX);
    else
        add_wide(sink, counter, (uint64_t)(whole - high * 0x1p64), (uint64_t)high);
}

INLINE void sink_add_some(Sink *sink, uint64_t first_counter, vmask lanes, vuint cell, vfloat counts) {
    if (lanes) add_whole(sink, first_counter + cell, floorf(counts));
}

INLINE void add_with_square(const Sink *sink, uint64_t counter, double counts, Square square) {
    add_whole(sink, counter, counts);
    add_whole(sink, counter + sink->model->scores, square.low);
    add_whole(sink, counter + 2 * sink->model->scores, square.high);
}

INLINE void sink_score(Sink *sink, uint64_t first_counter, vmask lanes, vuint cell, vfloat counts) {
    if (lanes) add_with_square(sink, first_counter + cell, floorf(counts), square_of(floorf(counts)));
}

INLINE void sink_score_part(Sink *sink, uint64_t first_counter, vmask lanes, vuint cell, vfloat counts,
                            vuint subtotal, vuint photon) {
    if (!lanes) return;
    const Square square = subtotal_add((Subtotal *)sink->work->subtotals + subtotal, photon, floorf(counts));
    add_with_square(sink, first_counter + cell, floorf(counts), square);
}

INLINE void sink_hold(Sink *sink, uint32_t tally, uint32_t step, vuint cell, vuint counts) {
    (void)step;
    add_wide(sink, MODEL_ARRAY(sink->model, TallyModel, tallies)[tally].first_counter + cell, counts, 0);
}

#define sink_track(sink, first_counter, replays, cells, counts) ((void)(replays))
#define sink_release(sink, model, step) ((void)0)
#define sink_prepare(sink, model, tally) ((void)0)

INLINE bool sink_takes_records(const Sink *sink) { return sink->work->detected; }

INLINE void record_briefly(const GpuWork *work, const vuint words[BRIEF_RECORD_WORDS]) {
    const uint64_t place = fetch_and_add(work->detected_count, 1);
    for (uint32_t i = 0; i < BRIEF_RECORD_WORDS && place < MOST_GPU_RECORDS; i++)
        work->detected[place * BRIEF_RECORD_WORDS + i] = words[i];
}
#define sink_record(sink, lanes, words, paths, count)                                                        \
    ((void)(lanes), (void)(count), record_briefly((sink)->work, words))

#include "transport/fate.h"
#include "transport/launch.h"
#include "transport/step.h"

typedef struct {
    Start start;
    Stream stream;
} Birth;

/* Apart, and by value, so that the packet can stay in registers. */
APART Birth give_birth(Sink sink, uint32_t number, uint32_t subtotals, Stream stream) {
    Birth birth;
    memset(&birth, 0, sizeof birth);
    birth.stream = stream;
    find_start(sink.model, &sink, true, number, subtotals, &birth.stream, &birth.start);
    return birth;
}

INLINE void transport_photons(const Model *model, Features features, const GpuWork *work, uint32_t block,
                              uint32_t thread) {
    Sink sink = {model, work, work->counts + block % work->copies * work->counters};
    const uint32_t place = block * BLOCK_THREADS + thread;
    vfloat few_paths[FEW_PATHS];
    Compensated rois[MAX_ROIS];
    for (uint32_t i = 0; i < model->path_rois; i++) rois[i].high = rois[i].low = 0;
    Packet packet;
    memset(&packet, 0, sizeof packet);
    packet.paths = work->paths ? work->paths + place * PATH_VECTORS(model->kept_paths) : few_paths;
    packet.rois = rois;
    packet.subtotals = place * model->subtotals;
    Birth birth;
    memset(&birth, 0, sizeof birth);
    if (model->source_is_fixed) birth = give_birth(sink, 0, 0, packet.stream);
    const bool starts_alike = model->source_is_fixed && !birth.start.is_drawn;
    for (uint32_t round = 1;; round++) {
        if (round % ROUNDS_BETWEEN_ORDERS == 0 && *work->order == GPU_GIVE_UP) return;
        if (!is_alive(&packet)) {
            if (*work->order != GPU_GO_ON) return;
            const uint64_t photon = fetch_and_add(work->next_photon, 1);
            if (photon >= work->end_photon) return;
            const philox4x32_ctr_t key = stream_key(model->seed, photon);
            packet.stream = (Stream){{key.v[0], key.v[1], key.v[2], key.v[3]}};
            packet.number = (uint32_t)photon;
            if (!starts_alike) {
                birth = give_birth(sink, packet.number, packet.subtotals, packet.stream);
                packet.stream = birth.stream;
            }
            launch(model, features, &sink, &packet, true, &birth.start);
        }
        if (has_regions(features)) look_around(model, features, &packet);
        settle(model, features, &sink, &packet, take_steps(model, features, &sink, &packet));
    }
}

INLINE void gather_counter(const GpuWork *work, uint64_t counter) {
    uint64_t low = 0, high = work->wraps[counter];
    for (uint64_t copy = 0; copy < work->copies; copy++) {
        const uint64_t counts = work->counts[copy * work->counters + counter];
        low += counts;
        high += low < counts;
    }
    work->counts[counter] = low & INT64_MAX;
    work->wraps[counter] = high << 1 | low >> 63;
}

#endif
