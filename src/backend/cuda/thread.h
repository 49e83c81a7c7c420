/* What one thread of a GPU does: it is a back end with one lane. The including file defines GEOMETRY, and
 * uint64_t fetch_and_add(uint64_t *, uint64_t), which is atomic. */
#ifndef TURBID_BACKEND_CUDA_THREAD_H
#define TURBID_BACKEND_CUDA_THREAD_H

/* Other threads hide the wait for memory, so a step is scored at once. */
#define HELD_STEPS 1
/* All code shares one set of registers, also that between rounds. */
#define CHEAP_FEATURES 0

#include "backend/cuda/work.h"
#include "lanes/lanes.h"
#include "transport/history.h"
#include "transport/kernel.h"

struct Scorer {
    const Model *model;
    const GpuWork *work;
    uint64_t *counts; /* this block's copy */
};

enum { ROUNDS_BETWEEN_ORDERS = 1024 };

/* Adds high * 2^64 + low, in two's complement. */
INLINE void add_wide(const Scorer *scorer, uint64_t counter, uint64_t low, uint64_t high) {
    if (low) high += fetch_and_add(&scorer->counts[counter], low) > ~low;
    if (high) fetch_and_add(&scorer->work->wraps[counter], high);
}

/* A whole number of any size, or above -2^63. */
INLINE void add_whole(const Scorer *scorer, uint64_t counter, double whole) {
    const double high = whole < 0x1p63 ? 0 : floor(whole * 0x1p-64);
    if (whole < 0)
        add_wide(scorer, counter, (uint64_t)(int64_t)whole, UINT64_MAX);
    else
        add_wide(scorer, counter, (uint64_t)(whole - high * 0x1p64), (uint64_t)high);
}

INLINE void scorer_add(Scorer *scorer, uint64_t first_counter, vmask lanes, vuint cell, vfloat counts) {
    if (lanes) add_whole(scorer, first_counter + cell, floorf(counts));
}

INLINE void add_with_square(const Scorer *scorer, uint64_t counter, double counts, Square square) {
    add_whole(scorer, counter, counts);
    add_whole(scorer, counter + scorer->model->scores, square.low);
    add_whole(scorer, counter + 2 * scorer->model->scores, square.high);
}

/* For a history whose score has gone from `before` to `after`. */
INLINE void add_fourth(const Scorer *scorer, uint64_t counter, double before, double after) {
    const uint64_t first = fourths_counter(scorer->model, counter);
    if (!first) return;
    const Fourth from = fourth_of(before), to = fourth_of(after);
    add_whole(scorer, first + to.band, to.counts);
    add_whole(scorer, first + from.band, -from.counts);
}

/* These two are called from many places, and copies of them would take most of the kernel's compile time. */
NOINLINE void add_history(Scorer scorer, uint64_t counter, float whole) {
    add_with_square(&scorer, counter, whole, square_of(whole));
    add_fourth(&scorer, counter, 0, whole);
}

NOINLINE void add_part(Scorer scorer, uint64_t counter, float whole, uint32_t subtotal, uint32_t photon) {
    Subtotal *own = (Subtotal *)scorer.work->subtotals + subtotal;
    const double before = subtotal_so_far(own, photon);
    add_with_square(&scorer, counter, whole, subtotal_add(own, photon, whole));
    add_fourth(&scorer, counter, before, before + whole);
}

INLINE void scorer_add_history(Scorer *scorer, uint64_t first_counter, vmask lanes, vuint cell,
                               vfloat counts) {
    if (lanes) add_history(*scorer, first_counter + cell, floorf(counts));
}

INLINE void scorer_add_part(Scorer *scorer, uint64_t first_counter, vmask lanes, vuint cell, vfloat counts,
                            vuint subtotal, vuint photon) {
    if (lanes) add_part(*scorer, first_counter + cell, floorf(counts), subtotal, photon);
}

INLINE void scorer_hold(Scorer *scorer, uint32_t tally, uint32_t step, vuint cell, vuint counts) {
    (void)step;
    add_wide(scorer, MODEL_ARRAY(scorer->model, TallyModel, tallies)[tally].first_counter + cell, counts, 0);
}

INLINE void scorer_prepare(Scorer *scorer, const Model *model, uint32_t tally) {
    (void)scorer, (void)model, (void)tally;
}
INLINE void scorer_release(Scorer *scorer, const Model *model, uint32_t step, uint32_t hop_deposits) {
    (void)scorer, (void)model, (void)step, (void)hop_deposits;
}

/* Replays run on the processor. */
CPU_NOINLINE void scorer_add_track(Scorer *scorer, uint64_t first_counter, vuint replay, vuint cell,
                                   vfloat counts) {
    (void)scorer, (void)first_counter, (void)replay, (void)cell, (void)counts;
}

INLINE bool scorer_takes_records(const Scorer *scorer) { return scorer->work->record_shape.words; }

CPU_NOINLINE void scorer_add_record(Scorer *scorer, vmask lanes, const vuint words[RECORD_PATHS],
                                    const vfloat *paths, uint32_t path_count, const vuint *lineage) {
    (void)path_count;
    const GpuWork *work = scorer->work;
    if (!lanes) return;
    const uint64_t place = fetch_and_add(work->record_count, 1);
    if (place < work->record_capacity)
        write_record(work->records + place * RECORD_SIZE(work->record_shape), work->record_shape, 0, words,
                     paths, lineage);
}

typedef struct {
    Start start;
    Stream stream;
} Launched;

/* Not inlined, and by value, so that the packet can stay in registers. */
NOINLINE Launched find_start_apart(Scorer scorer, History history, Stream stream) {
    Launched launched;
    memset(&launched, 0, sizeof launched);
    launched.stream = stream;
    find_start(scorer.model, &scorer, true, &history, &launched.stream, &launched.start);
    return launched;
}

/* Gives the packet the next photon's number and stream. False if no more is to be launched. */
INLINE bool take_photon(const Model *model, const GpuWork *work, Packet *packet) {
    if (*work->order != GPU_GO_ON) return false;
    /* The other half of the room is for the photons under way. The host then empties it, and starts the
     * kernel again. */
    if (work->record_shape.words && *(volatile uint64_t *)work->record_count > work->record_capacity / 2)
        return false;
    const uint64_t photon = fetch_and_add(work->next_photon, 1);
    const philox4x32_ctr_t key = stream_key(model->seed, photon);
    packet->stream = (Stream){{key.v[0], key.v[1], key.v[2], key.v[3]}};
    packet->history.number = (uint32_t)photon;
    return photon < work->end_photon;
}

INLINE void transport_photons(const Model *model, Features features, const GpuWork *work, uint32_t block,
                              uint32_t thread) {
    Scorer scorer = {model, work, work->counts + block % work->copies * work->counters};
    const Kernel kernel = {model, &scorer, features & ~(Features)FEATURE_REPLAY, model->hop_deposits};
    const uint32_t place = block * BLOCK_THREADS + thread;
    vfloat few_paths[FEW_PATHS];
    Compensated rois[MAX_ROIS];
    for (uint32_t i = 0; i < model->path_rois; i++) rois[i].high = rois[i].low = 0;
    Packet packet;
    memset(&packet, 0, sizeof packet);
    packet.paths = work->paths ? work->paths + place * PATH_VECTORS(model->kept_paths) : few_paths;
    packet.history.rois = rois;
    packet.history.subtotals = place * model->subtotals;
    Family family;
    memset(&family, 0, sizeof family);
    if (work->banks)
        family.bank =
            work->banks + (size_t)place * model->windows.bank_depth * BANK_ENTRY_WORDS(model->kept_paths);
    packet.history.family = &family;
    Launched launched;
    memset(&launched, 0, sizeof launched);
    if (model->source_is_fixed) launched = find_start_apart(scorer, packet.history, packet.stream);
    const bool starts_alike = model->source_is_fixed && !launched.start.is_random;
    for (uint32_t round = 1;; round++) {
        if (round % ROUNDS_BETWEEN_ORDERS == 0 && *work->order == GPU_GIVE_UP) return;
        if (!is_alive(&packet)) {
            if (!take_photon(model, work, &packet)) return;
            if (!starts_alike) {
                launched = find_start_apart(scorer, packet.history, packet.stream);
                packet.stream = launched.stream;
            }
            launch(kernel, &packet, true, &launched.start);
        }
        update_region(kernel, &packet);
        end_round(kernel, &packet, take_steps(kernel, &packet));
    }
}

#endif
