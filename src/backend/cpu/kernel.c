/* Keeps a processor's lanes busy with photons. The build compiles this file for each instruction set and
 * geometry, and defines KERNEL_PREFIX, GEOMETRY and the macro that chooses the lanes. */
#include "transport/kernel.h"
#include "backend/common/derive.h"
#include "backend/common/entry.h"
#include "backend/common/grace.h"
#include "backend/common/names.h"
#include "backend/cpu/scorer.h"
#include "backend/cpu/streams.h"
#include "base/pages.h"

#define CHEAP_FEATURES FEATURE_SPLITS
#ifndef ONLY_GENERAL_KERNEL
#define ONLY_GENERAL_KERNEL 0
#endif

/* Each Packet fills the lanes. Working on several side by side hides the latency of rare events. */
enum { PACKETS = LANES > 1 ? 3 : 1 };

typedef struct {
    Start start;
    Packet packets[PACKETS];
    vfloat few_paths[PACKETS * FEW_PATHS];
    Compensated rois[PACKETS][MAX_ROIS];
    Family families[PACKETS];
    Polarisation polarisations[PACKETS];
    Scorer scorer;
    Probes probes;
    uint32_t *banks;    /* NULL unless packets split */
    vfloat *many_paths; /* NULL if `few_paths` is enough */
    StreamPool pool;
    bool starts_alike;     /* every photon takes `start` */
    uint32_t live_packets; /* how many of the packets, from the first, may hold a photon */
} KernelState;

/* Launches new photons in the lanes that are empty. */
INLINE void refill(Kernel kernel, KernelState *state, Packet *packet) {
    const vmask empty = except(all_lanes(), is_alive(packet));
    if (LANES == 1 && !any(empty)) return;
    const vmask filled = pool_fill(&state->pool, empty, packet);
    const bool is_replay = is_used(kernel, FEATURE_REPLAY);
    if (is_replay) pool_recall(&state->pool, filled, &packet->history);
    if (!state->starts_alike)
        find_start(kernel.model, kernel.scorer, filled, &packet->history, &packet->stream, &state->start,
                   packet->polarisation);
    launch(kernel, packet, filled, &state->start);
    if (is_replay) pool_start_replays(&state->pool, filled, packet);
}

INLINE void drop_empty_packets(KernelState *state) {
    for (uint32_t i = state->live_packets; i-- > 0;)
        if (!any(is_alive(&state->packets[i]))) state->packets[i] = state->packets[--state->live_packets];
}

INLINE void run_round(Kernel kernel, KernelState *state) {
    Packet *const packets = state->packets;
    const uint32_t live_packets = state->live_packets;
    vmask at_surface[PACKETS];
    for (uint32_t i = 0; i < live_packets; i++) update_region(kernel, &packets[i]);
    for (uint32_t i = 0; i < live_packets; i++) at_surface[i] = take_round(kernel, &packets[i]);
    for (uint32_t i = 0; i < live_packets; i++) end_round(kernel, &packets[i], at_surface[i]);
    if (range_size(state->pool.waiting))
        for (uint32_t i = 0; i < live_packets; i++) refill(kernel, state, &packets[i]);
    else
        drop_empty_packets(state);
}

/* Of one Packet's lanes. */
INLINE size_t bank_words(const Model *model) {
    return model->splits && !model->replays
               ? (size_t)LANES * model->windows.bank_depth * BANK_ENTRY_WORDS(model->kept_paths)
               : 0;
}

CPU_NOINLINE void free_lanes(const KernelState *state, const Model *model) {
    pages_release(state->many_paths, PACKETS * PATH_VECTORS(model->kept_paths), sizeof(vfloat));
    free(state->banks);
}

/* Zeros for the paths of all packets, and room for their banks. False when memory runs out. */
CPU_NOINLINE bool allocate_lanes(KernelState *state, const Model *model) {
    const size_t vectors = PACKETS * PATH_VECTORS(model->kept_paths), words = PACKETS * bank_words(model);
    const bool has_many = PATH_VECTORS(model->kept_paths) > FEW_PATHS;
    if (!has_many) memset(state->few_paths, 0, vectors * sizeof(vfloat));
    state->many_paths = has_many ? pages_reserve(vectors, sizeof(vfloat)) : NULL;
    state->banks = words ? malloc(words * sizeof *state->banks) : NULL;
    if ((state->many_paths || !has_many) && (state->banks || !words)) return true;
    free_lanes(state, model);
    return false;
}

CPU_NOINLINE bool state_open(KernelState *state, const Model *model, Range photons, Batch *batch) {
    if (!allocate_lanes(state, model)) return fail(&batch->failure, "out of memory for the photons' paths");
    vfloat *paths = state->many_paths ? state->many_paths : state->few_paths;
    memset(state->packets, 0, sizeof state->packets);
    if (model->has_probes) memset(&state->probes, 0, sizeof state->probes);
    memset(state->families, 0, sizeof state->families);
    for (uint32_t i = 0; i < PACKETS; i++) {
        Packet *packet = &state->packets[i];
        packet->paths = paths + i * PATH_VECTORS(model->kept_paths);
        packet->history.rois = memset(state->rois[i], 0, model->path_rois * sizeof(Compensated));
        packet->history.family = &state->families[i];
        packet->polarisation = memset(&state->polarisations[i], 0, sizeof(Polarisation));
        if (state->banks) state->families[i].bank = state->banks + i * bank_words(model);
        uint32_t firsts[LANES];
        for (uint32_t lane = 0; lane < LANES; lane++) firsts[lane] = (i * LANES + lane) * model->subtotals;
        memcpy(&packet->history.subtotals, firsts, sizeof firsts);
    }
    state->live_packets = PACKETS;
    state->pool =
        (StreamPool){.seed = model->seed, .replays = model->replays, .waiting = photons, .used = POOL_LENGTH};
    memset(&state->start, 0, sizeof state->start);
    if (!scorer_open(&state->scorer, model, batch, PACKETS * LANES)) {
        free_lanes(state, model);
        return false;
    }
    if (model->source_is_fixed)
        find_start(model, &state->scorer, all_lanes(), &state->packets[0].history, &state->packets[0].stream,
                   &state->start, state->polarisations);
    state->starts_alike = model->source_is_fixed && !any(state->start.is_random);
    return true;
}

/* Lets the records of finished histories be taken. */
CPU_NOINLINE void offer_records(const KernelState *state, DetectedPhotons *detected) {
    if (detected->count < detected->take_at) return;
    const uint32_t next = (uint32_t)state->pool.waiting.first;
    uint32_t oldest_age = 0;
    for (const Packet *packet = state->packets; packet < state->packets + state->live_packets; packet++)
        for (uint32_t left = mask_bits(is_alive(packet)); left; left &= left - 1) {
            const uint32_t age = next - lane_of(&packet->history.number, lowest_lane(left));
            if (age > oldest_age) oldest_age = age;
        }
    detected->first_unfinished = next - oldest_age;
    detected_offer(detected);
}

INLINE uint64_t run_photons(const Model *restrict model, Features features, Range photons, Batch *batch,
                            const atomic_bool *cut) {
    KernelState state;
    if (!state_open(&state, model, photons, batch)) return photons.first;
    const Kernel kernel = {model, &state.scorer, features, model->hop_deposits, &state.probes};
    for (uint32_t i = 0; i < PACKETS; i++) refill(kernel, &state, &state.packets[i]);
    GracePeriod grace = {0};
    for (uint64_t deposits = 0; state.live_packets;) {
        run_round(kernel, &state);
        if (model->windows.keeps_lineages && batch->detected) offer_records(&state, batch->detected);
        deposits += (uint64_t)model->round_steps * model->hop_deposits * PACKETS * LANES;
        if (deposits >> 31) { /* each is below 2^31, so no count has yet wrapped */
            batch_carry(batch);
            deposits = 0;
        }
        if (!atomic_load_explicit(cut, memory_order_relaxed)) {
            grace = (GracePeriod){0};
            continue;
        }
        if (grace_has_ended(&grace)) break;
        /* A stop launches no more photons. It does not shorten a replay, whose photons are already in the
         * sums. */
        if (!model->replays) state.pool.waiting.end = state.pool.waiting.first;
    }
    if (!GEOMETRY_IS_INFINITE && sends_probes(kernel)) run_all_probes(model, &state.scorer, &state.probes);
    scorer_close(&state.scorer, model);
    free_lanes(&state, model);
    if (state.live_packets) return photons.first;
    derive_tallies(model, batch);
    return state.pool.waiting.end;
}

/* A function of its own for each set of features, which keeps the compiler's work and the stack small. */
#define DEFINE_KERNEL(name, set, is_built)                                                                   \
    CPU_NOINLINE uint64_t run_##name(const Model *model, Range photons, Batch *batch,                        \
                                     const atomic_bool *cut) {                                               \
        return run_photons(model, set, photons, batch, cut);                                                 \
    }
EACH_FEATURE_SET(DEFINE_KERNEL)

/* The compiler drops the kernels that are never tried. */
#define TRY_KERNEL(name, set, is_built)                                                                      \
    if ((is_built) && (!ONLY_GENERAL_KERNEL || (set) == ALL_FEATURES) && HAS_ALL_FEATURES(set, features))    \
        return run_##name(model, photons, batch, cut);

KernelEntry NAME_FOR(KERNEL_PREFIX, GEOMETRY);
uint64_t NAME_FOR(KERNEL_PREFIX, GEOMETRY)(const void *model, Range photons, Batch *batch,
                                           const atomic_bool *cut) {
    const Features features = ((const Model *)model)->features;
    EACH_FEATURE_SET(TRY_KERNEL)
    return photons.first;
}
