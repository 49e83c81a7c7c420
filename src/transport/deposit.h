/* Scores what packets deposit along their paths, in tallies and in regions of interest. */
#ifndef TURBID_TRANSPORT_DEPOSIT_H
#define TURBID_TRANSPORT_DEPOSIT_H

#include "transport/bins.h"
#include "transport/fields.h"
#include "transport/packet.h"

/* At that distance ahead of the packet. */
INLINE void place_deposit(Kernel kernel, const Packet *packet, vfloat distance, Deposit *deposit) {
    vfloat *coordinates = deposit->coordinates;
    if (is_compiled(kernel, FEATURE_SOURCE_BINS))
        coordinates[AXIS_SOURCE] = to_float((vint)packet->history.source);
    if (is_compiled(kernel, FEATURE_REPLAY)) coordinates[AXIS_DETECTOR] = packet->history.detector;
    if (is_compiled(kernel, FEATURE_TIME_BINS))
        coordinates[AXIS_TIME] = mul_add(distance, optics_at(kernel.model, packet).n, packet->path.high);
    if (is_used(kernel, FEATURE_REPLAY)) coordinates[AXIS_TIME] = packet->history.detected_path;
    if (is_compiled(kernel, FEATURE_FIELDS)) deposit->direction = packet->direction;
    const Vector local = add_scaled(packet->at.position, packet->direction, distance);
#if GEOMETRY_HAS_VOXELS
    deposit->cell = cell_at(geometry_of(kernel.model), &packet->at, local);
#elif GEOMETRY_HAS_CELLS
    deposit->cell = packet->at.cell;
#endif
    if (!is_compiled(kernel, FEATURE_POSITION_BINS)) return;
    const Vector point = from_anchor(geometry_of(kernel.model), &packet->at, local);
    EACH_AXIS(axis) coordinates[AXIS_X + axis] = component(point, axis);
}

enum { HELD_DEPOSITS = HELD_STEPS > 1 ? MAX_ROUND_DEPOSITS : 1 };

/* A back end that holds steps scores a whole round at once, so that each tally is interpreted once for them
 * all. */
INLINE uint32_t deposits_at_once(const Model *model) {
    return HELD_STEPS > 1 ? model->round_steps * model->hop_deposits : 1;
}

/* For each frequency f, adds the counts times exp(2 pi i f t) to the parts of a cell. A replay gives its
 * histories, and other runs NULL. */
CPU_NOINLINE void score_modulated(const Model *model, Scorer *scorer, const TallyModel *tally,
                                  const vuint *replay, vuint cell, vfloat counts, const Deposit *deposit) {
    const float *frequencies = (const float *)(const void *)(model->arena.data + tally->frequencies);
    const vmask lanes = less(vf(0), absolute(counts));
    for (uint32_t i = 0; i < tally->frequency_count; i++) {
        const Phasor wave = phasor(deposit->coordinates[AXIS_TIME] * frequencies[i]);
        const vfloat parts[TRANSFORM_PARTS] = {wave.cosine, wave.sine, wave.cosine + wave.sine};
        for (uint32_t part = 0; part < TRANSFORM_PARTS; part++) {
            const vuint place = (cell * tally->frequency_count + i) * (uint32_t)TRANSFORM_PARTS + part;
            const vfloat score = masked(lanes, mul_add(counts, parts[part], deposit->dither));
            if (replay)
                scorer_add_track(scorer, tally->first_counter, *replay, place, score);
            else
                scorer_add(scorer, tally->first_counter, lanes, place, score);
        }
    }
}

/* `axes` is the tally's count of them, which the caller may know as a constant. */
INLINE void score_in_tally(Kernel kernel, uint32_t index, uint32_t axes, const History *history,
                           const Deposit *deposits) {
    Scorer *scorer = kernel.scorer;
    const TallyModel *tally = MODEL_ARRAY(kernel.model, TallyModel, tallies) + index;
    /* On a processor a copy stays in registers, as the stores below cannot change it. */
#ifndef __CUDACC__
    const TallyModel copy = *tally;
    if (__builtin_constant_p(axes)) tally = &copy;
#endif
    const bool on_voxels =
        GEOMETRY_HAS_CELLS && (!is_compiled(kernel, FEATURE_POSITION_BINS) || tally->voxel_cells);
    for (uint32_t i = 0, count = deposits_at_once(kernel.model); i < count; i++) {
        const Deposit *deposit = &deposits[i];
        Bin bin = bin_along(tally->axes, axes, deposit->coordinates);
        if (on_voxels) bin = bin_in_voxel(tally, bin, deposit->cell);
        const vuint cell = cell_of(tally, bin);
        const vfloat amount = deposit->amounts[tally->quantity], scale = vf(tally->counts_per_unit);
        const vfloat counts = mul_add(amount, scale, deposit->dither);
        if (is_used(kernel, FEATURE_REPLAY)) {
            const vuint replay = history->replay,
                        place = sensitivity_cell_of(tally, bin, deposit->coordinates);
            if (tally->frequency_count)
                score_modulated(kernel.model, scorer, MODEL_ARRAY(kernel.model, TallyModel, tallies) + index,
                                &replay, place, amount * scale, deposit);
            else
                scorer_add_track(scorer, tally->first_counter, replay, place, counts);
        } else {
            const bool is_huge =
                hops_may_grow(kernel) && kernel.model->hops_grow && any(at_most(vf(0x1p31f), counts));
            if (is_huge) scorer_add(scorer, tally->first_counter, all_lanes(), cell, counts);
            scorer_hold(scorer, index, i, cell, is_huge ? vu(0) : truncated(counts));
        }
    }
    scorer_prepare(scorer, kernel.model, index);
}

/* The slower way, for deposits of either sign and any size. */
CPU_NOINLINE void score_unbounded(const Model *model, Scorer *scorer, vuint sign, vuint band, vuint row,
                                  const Deposit *deposits) {
    const TallyModel *tallies = MODEL_ARRAY(model, TallyModel, tallies);
    for (const TallyModel *tally = tallies; tally < tallies + model->path_tallies; tally++) {
        const bool on_voxels = GEOMETRY_HAS_CELLS && tally->voxel_cells;
        for (const Deposit *deposit = deposits; deposit < deposits + deposits_at_once(model); deposit++) {
            Bin bin = bin_along(tally->axes, tally->axis_count, deposit->coordinates);
            if (on_voxels) bin = bin_in_voxel(tally, bin, deposit->cell);
            const vfloat amount = amount_in_light(model, tally->light, tally->quantity, deposit, band, row);
            const vfloat own = flip_sign(amount, sign), scale = vf(tally->counts_per_unit);
            if (tally->frequency_count)
                score_modulated(model, scorer, tally, NULL, cell_of(tally, bin), own * scale, deposit);
            else
                scorer_add(scorer, tally->first_counter, less(vf(0), absolute(amount)), cell_of(tally, bin),
                           mul_add(own, scale, deposit->dither));
        }
    }
}

/* Adds to the low part of a history's score, which is quick; carry_roi_scores follows. */
INLINE void score_in_roi(const Model *model, const RoiModel *roi, Compensated *score, vuint region,
                         vuint band, const Deposit *deposits) {
    const vuint row = band_row(model, band, GEOMETRY_HAS_REGIONS ? region : vu(1));
    vfloat low = score->low;
    for (const Deposit *deposit = deposits; deposit < deposits + deposits_at_once(model); deposit++)
        low = low + masked(is_in_roi(roi, deposit->coordinates, region),
                           amount_in_light(model, roi->light, roi->quantity, deposit, band, row));
    score->low = low;
}

/* A packet stays in one region for a whole round. Regions of whole voxels see deposits at the voxels'
 * centres. */
CPU_NOINLINE void score_in_rois(const Model *model, Compensated *scores, vuint region, vuint band,
                                const Deposit *deposits) {
    Deposit centered[HELD_DEPOSITS];
    bool are_centered = false;
    for (uint32_t i = 0; i < model->path_rois; i++) {
        const RoiModel *roi = MODEL_ARRAY(model, RoiModel, rois) + i;
        if (roi->polarimeter.reads == READS_ANALYSER) continue; /* see score_polarised_deposit */
        const bool needs_centers = GEOMETRY_HAS_VOXELS && roi->has_whole_voxels && roi->bound_count;
#if GEOMETRY_HAS_VOXELS
        for (uint32_t j = 0; needs_centers && !are_centered && j < deposits_at_once(model); j++) {
            const Vector center = cell_center(geometry_of(model), deposits[j].cell);
            memcpy(&centered[j], &deposits[j], sizeof *deposits);
            EACH_AXIS(axis) centered[j].coordinates[AXIS_X + axis] = component(center, axis);
        }
#endif
        are_centered |= needs_centers;
        score_in_roi(model, roi, &scores[i], region, band,
                     are_centered && needs_centers ? centered : deposits);
    }
}

/* At the end of each round, before the low parts grow large enough to lose digits. */
INLINE void carry_roi_scores(const Model *model, Compensated *scores) {
    for (uint32_t i = 0; i < model->path_rois; i++) scores[i] = add_product(scores[i], vf(0), vf(0));
}

INLINE void score_deposits(Kernel kernel, const Packet *packet, const Deposit *deposits) {
    const Model *model = kernel.model;
    if (is_used(kernel, FEATURE_FIELDS))
        score_fields(model, kernel.scorer, packet->history.source, optics_at(model, packet).n,
                     equal(packet->band, vu(0)), deposits, deposits_at_once(model));
    if (model->path_rois)
        score_in_rois(model, packet->history.rois, packet->at.region, packet->band, deposits);
    if ((is_used(kernel, FEATURE_SPLITS) || is_used(kernel, FEATURE_SIGNS)) &&
        !is_used(kernel, FEATURE_REPLAY)) {
        if (model->path_tallies)
            score_unbounded(model, kernel.scorer, packet->history.sign, packet->band, row_in(kernel, packet),
                            deposits);
        return;
    }
    const bool has_no_axes =
        !(kernel.compiled & (FEATURE_SOURCE_BINS | FEATURE_TIME_BINS | FEATURE_POSITION_BINS));
    /* Such as r and z, the commonest tally without cells. */
    const bool favours_two_axes = !GEOMETRY_HAS_CELLS && !is_compiled(kernel, FEATURE_SOURCE_BINS);
    for (uint32_t i = 0; i < model->path_tallies; i++) {
        const uint32_t axes = has_no_axes ? 0 : MODEL_ARRAY(model, TallyModel, tallies)[i].axis_count;
        if (favours_two_axes && axes == 2)
            score_in_tally(kernel, i, 2, &packet->history, deposits);
        else
            score_in_tally(kernel, i, axes, &packet->history, deposits);
    }
}

#endif
