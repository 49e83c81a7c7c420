/* What one thread of a GPU does: it is a back end with one lane. The including file defines GEOMETRY, and
 * uint64_t clock_cycles(void). */
#ifndef TURBID_BACKEND_CUDA_THREAD_H
#define TURBID_BACKEND_CUDA_THREAD_H

/* Other threads hide the wait for memory, so a step is scored at once. */
#define HELD_STEPS 1
/* All code shares one set of registers, also that between rounds. */
#define CHEAP_FEATURES 0

#include "backend/cuda/atomic.h"
#include "backend/cuda/work.h"
#include "transport/history.h"
#include "transport/kernel.h"

#include <assert.h>

/* Every history adds to the first scores, which are the totals. So a block sums them, and the two parts of
 * their squares, in its own shared memory. */
enum { OWN_SCORES = 128, SCORE_PARTS = 3, OWN_COUNTS = OWN_SCORES * SCORE_PARTS };

struct Scorer {
    const Model *model;
    const GpuWork *work;
    uint64_t *counts; /* this block's copy */
    uint64_t *own;    /* its OWN_COUNTS */
};

enum { ROUNDS_BETWEEN_CLOCKS = 16 };

INLINE void add_to_counter(const Scorer *scorer, uint64_t counter, Wide amount) {
    add_wide(&scorer->counts[counter], &scorer->work->batch.wraps[counter], amount);
}

/* Of a whole number of any size, or above -2^63. */
INLINE Wide wide_of(double whole) {
    if (whole < 0) return (Wide){(uint64_t)(int64_t)whole, UINT64_MAX};
    const double high = whole < 0x1p63 ? 0 : floor(whole * 0x1p-64);
    return (Wide){(uint64_t)(whole - high * 0x1p64), (uint64_t)high};
}

INLINE void add_whole(const Scorer *scorer, uint64_t counter, double whole) {
    add_to_counter(scorer, counter, wide_of(whole));
}

INLINE void scorer_add(Scorer *scorer, uint64_t first_counter, vmask lanes, vuint cell, vfloat counts) {
    if (lanes) add_whole(scorer, first_counter + cell, floorf(counts));
}

INLINE void add_score_part(const Scorer *scorer, uint64_t score, uint32_t part, double whole) {
    const uint64_t counter = score + part * scorer->model->scores;
    uint64_t *count =
        score < OWN_SCORES ? &scorer->own[score * SCORE_PARTS + part] : &scorer->counts[counter];
    add_wide(count, &scorer->work->batch.wraps[counter], wide_of(whole));
}

INLINE void add_with_square(const Scorer *scorer, uint64_t counter, double counts, Square square) {
    add_score_part(scorer, counter, 0, counts);
    add_score_part(scorer, counter, 1, square.low);
    add_score_part(scorer, counter, 2, square.high);
}

INLINE Scorer scorer_of_block(const Model *model, const GpuWork *work, uint32_t block, uint64_t *own) {
    return (Scorer){model, work, work->batch.counts + block % work->batch.copies * work->batch.counters, own};
}

/* Once all the block's threads have ended. */
INLINE void hand_in_own_count(const Scorer *scorer, uint32_t index) {
    if (scorer->own[index])
        add_to_counter(scorer, index / SCORE_PARTS + index % SCORE_PARTS * scorer->model->scores,
                       (Wide){scorer->own[index], 0});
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
    add_to_counter(scorer, MODEL_ARRAY(scorer->model, TallyModel, tallies)[tally].first_counter + cell,
                   (Wide){counts, 0});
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

CPU_NOINLINE void scorer_add_record(Scorer *scorer, vmask lanes, const vuint *words, const vfloat *paths,
                                    PathShape path_shape, const vuint *lineage) {
    (void)path_shape;
    const GpuWork *work = scorer->work;
    if (!lanes) return;
    const uint64_t place = fetch_and_add(&work->progress->record_count, 1);
    if (place < work->record_capacity)
        write_record(work->records + place * RECORD_SIZE(work->record_shape), work->record_shape, 0, words,
                     paths, lineage);
}

typedef struct {
    Start start;
    Stream stream;
    Polarisation polarisation;
} Launched;

/* The packet's parts come by value, so that it can stay in registers. `launched` stays in memory, as it is
 * read only once for each photon. */
NOINLINE void find_start_apart(Scorer *scorer, uint32_t photon, uint32_t subtotals, Stream stream,
                               Launched *launched) {
    History history;
    memset(&history, 0, sizeof history);
    history.number = photon;
    history.subtotals = subtotals;
    memset(&launched->start, 0, sizeof launched->start);
    launched->stream = stream;
    find_start(scorer->model, scorer, true, &history, &launched->stream, &launched->start,
               &launched->polarisation);
}

/* Gives the packet the next photon's number and stream. False if no more is to be launched. */
INLINE bool take_photon(const Model *model, const GpuWork *work, Packet *packet) {
    /* The other half of the room is for the photons under way. The host then empties it, and starts the
     * kernel again. */
    if (work->record_shape.words &&
        *(volatile uint64_t *)&work->progress->record_count > work->record_capacity / 2)
        return false;
    const uint64_t photon = fetch_and_add(&work->progress->next_photon, 1);
    const philox4x32_ctr_t key = stream_key(model->seed, photon);
    packet->stream = (Stream){{key.v[0], key.v[1], key.v[2], key.v[3]}};
    packet->history.number = (uint32_t)photon;
    return photon < work->end_photon;
}

/* A packet between two launches. Its scores in regions of interest follow, and then its paths. */
typedef struct {
    Packet packet; /* not alive if there is none */
    Family family;
    Polarisation polarisation;
} Parked;
static_assert(sizeof(Parked) <= PARKED_PACKET_WORDS * sizeof(uint64_t), "PARKED_PACKET_WORDS is too small");

/* Between a thread's own arrays and its place to park. */
NOINLINE void move_lists(const Model *model, Compensated *to_rois, float *to_paths, const Compensated *rois,
                         const float *paths) {
    UNROLL(1) for (uint32_t i = 0; i < model->path_rois; i++) to_rois[i] = rois[i];
    if (PATH_VECTORS(model->kept_paths) > FEW_PATHS) return;
    UNROLL(1) for (uint32_t i = 0; i < PATH_WORDS(model->kept_paths); i++) to_paths[i] = paths[i];
}

INLINE Compensated *parked_rois(Parked *parked) {
    return (Compensated *)(void *)((uint64_t *)(void *)parked + PARKED_PACKET_WORDS);
}
INLINE float *parked_paths(const Model *model, Parked *parked) {
    return (float *)(void *)(parked_rois(parked) + model->path_rois);
}

/* What is worked out afresh is left out, so that it need not stay in registers. */
INLINE void park(Kernel kernel, const Packet *packet, Parked *parked) {
    Packet kept = *packet;
    memset(&kept.optics, 0, sizeof kept.optics);
    memset(&kept.at.tracker, 0, sizeof kept.at.tracker);
    kept.history.family = NULL; /* which would have to leave the registers if its address were stored */
    kept.polarisation = NULL;
    kept.history.replay = 0;
    kept.history.detected_weight = kept.history.detected_path = kept.history.detector = 0;
    parked->packet = kept;
    if (is_compiled(kernel, FEATURE_SPLITS)) parked->family = *packet->history.family;
    if (keeps_polarisation(kernel)) parked->polarisation = *packet->polarisation;
    move_lists(kernel.model, parked_rois(parked), parked_paths(kernel.model, parked), packet->history.rois,
               packet->paths);
    if (is_alive(packet)) kernel.scorer->work->progress->has_parked = 1;
}

/* Runs until no photon is left or the launch's time is over. */
INLINE void run_rounds(Kernel kernel, Packet *packet) {
    const Model *model = kernel.model;
    const uint64_t started = clock_cycles();
    Launched launched;
    memset(&launched, 0, sizeof launched);
    const History *history = &packet->history;
    if (model->source_is_fixed)
        find_start_apart(kernel.scorer, 0, history->subtotals, launched.stream, &launched);
    const bool starts_alike = model->source_is_fixed && !launched.start.is_random;
    for (uint32_t round = 1; round % ROUNDS_BETWEEN_CLOCKS || clock_cycles() - started < LAUNCH_CYCLES;
         round++) {
        if (!is_alive(packet)) {
            if (!take_photon(model, kernel.scorer->work, packet)) return;
            if (!starts_alike) {
                find_start_apart(kernel.scorer, history->number, history->subtotals, packet->stream,
                                 &launched);
                packet->stream = launched.stream;
                if (keeps_polarisation(kernel)) *packet->polarisation = launched.polarisation;
            }
            launch(kernel, packet, true, &launched.start);
        }
        update_region(kernel, packet);
        end_round(kernel, packet, take_round(kernel, packet));
    }
}

/* `place` numbers the thread among all. It goes on with the packet that it parked in the launch before. */
INLINE void transport_photons(Scorer scorer, Features features, uint32_t place) {
    const Model *model = scorer.model;
    const GpuWork *work = scorer.work;
    Probes probes; /* with one lane, none waits past its round */
    probes.hop_count = probes.camera = probes.waiting = 0;
    const Kernel kernel = {model, &scorer, features & ~(Features)FEATURE_REPLAY, model->hop_deposits,
                           &probes};
    Parked *parked = (Parked *)(void *)(work->parked + (size_t)place * work->parked_words);
    vfloat few_paths[FEW_PATHS];
    Compensated rois[MAX_ROIS];
    Packet packet = parked->packet;
    Family family;
    memset(&family, 0, sizeof family);
    if (is_compiled(kernel, FEATURE_SPLITS)) family = parked->family;
    move_lists(model, rois, few_paths, parked_rois(parked), parked_paths(model, parked));
    packet.paths = work->paths ? work->paths + place * PATH_VECTORS(model->kept_paths) : few_paths;
    packet.history.rois = rois;
    packet.history.subtotals = place * model->subtotals;
    packet.history.family = &family;
    Polarisation polarisation;
    if (keeps_polarisation(kernel)) polarisation = parked->polarisation;
    packet.polarisation = is_compiled(kernel, FEATURE_POLARISATION) ? &polarisation : NULL;
    if (work->banks)
        family.bank =
            work->banks + (size_t)place * model->windows.bank_depth * BANK_ENTRY_WORDS(model->kept_paths);
    run_rounds(kernel, &packet);
    park(kernel, &packet, parked);
}

#endif
