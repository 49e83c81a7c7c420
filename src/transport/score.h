/* From events to bins and counts. The back end defines HELD_STEPS, Sink and its functions before including
 * this. */
#ifndef TURBID_TRANSPORT_SCORE_H
#define TURBID_TRANSPORT_SCORE_H

#include "tally/layout.h"
#include "transport/packet.h"

/* A hop's track and loss, placed at one random point along it. Both are 0 in lanes that did not move. */
typedef struct {
    vfloat coordinates[AXIS_Z + 1]; /* by AxisKind: source, detector, optical path, x, y, z */
    vfloat amounts[2];              /* by Quantity: weight absorbed, weight integrated over length */
    vfloat dither;                  /* uniform: added before rounding down, so that small amounts count */
    vuint voxel;
} Deposit;

INLINE vfloat coordinate_along(const AxisModel *axis, const vfloat *coordinates) {
    if (axis->kind != AXIS_R && axis->kind != AXIS_RADIUS) return coordinates[axis->kind];
    const Vector offset = {coordinates[AXIS_X] - axis->center[0], coordinates[AXIS_Y] - axis->center[1],
                           axis->kind == AXIS_R ? vf(0) : coordinates[AXIS_Z] - axis->center[2]};
    return root(dot(offset, offset));
}

/* The cell after the last stands for everywhere else. A replay has one such for each source and detector. */
INLINE vuint cell_of(const TallyModel *tally, uint32_t axes, const vfloat *coordinates, bool on_voxels,
                     vuint voxel, bool is_replayed) {
    vuint cell = vu(0), outside = vu(tally->cells);
    vmask is_inside = all_lanes();
    for (uint32_t i = 0; i < axes; i++) {
        const AxisModel *axis = &tally->axes[i];
        const vfloat coordinate = coordinate_along(axis, coordinates);
        const vuint index =
            smaller(floor_index(mul_add(coordinate, vf(axis->scale), vf(axis->offset))), vu(axis->last_cell));
        is_inside = i ? both(is_inside, below(index, vu(axis->cells))) : below(index, vu(axis->cells));
        cell = cell * axis->cells + index;
        if (is_replayed && axis->kind == AXIS_DETECTOR) outside = outside + pick_bits(is_inside, cell, vu(0));
    }
    if (on_voxels) cell = cell * tally->voxel_cells + smaller(voxel, vu(tally->voxel_cells - 1));
    return pick_bits(is_inside, cell, outside);
}

INLINE void score_in(const Model *model, Features features, Sink *sink, uint32_t index, uint32_t axes,
                     const Packet *packet, const Deposit *deposits) {
    const TallyModel *tally = MODEL_ARRAY(model, TallyModel, tallies) + index;
    const bool on_voxels =
        features.geometry == GEOMETRY_VOXELS && (features.level != LEVEL_RICH || tally->voxel_cells);
    for (uint32_t i = 0; i < (HELD_STEPS > 1 ? model->round_steps : 1); i++) {
        const vuint cell = cell_of(tally, axes, deposits[i].coordinates, on_voxels,
                                   on_voxels ? deposits[i].voxel : vu(0), is_replay(model, features));
        const vfloat counts =
            mul_add(deposits[i].amounts[tally->quantity], vf(tally->counts_per_unit), deposits[i].dither);
        if (is_replay(model, features)) {
            sink_track(sink, tally->first_counter, packet->replay, cell, counts);
            continue;
        }
        if (features.level == LEVEL_RICH && model->has_signs) {
            const vfloat amount = flip_sign(deposits[i].amounts[tally->quantity], packet->sign);
            sink_add_some(sink, tally->first_counter, less(vf(0), absolute(amount)), cell,
                          mul_add(amount, vf(tally->counts_per_unit), deposits[i].dither));
            sink_hold(sink, index, i, cell, vu(0));
            continue;
        }
        const bool is_huge = may_grow(features) && model->hops_grow && any(at_most(vf(0x1p31f), counts));
        if (is_huge) sink_add_some(sink, tally->first_counter, all_lanes(), cell, counts);
        sink_hold(sink, index, i, cell, is_huge ? vu(0) : truncated(counts));
    }
    sink_prepare(sink, model, index);
}

INLINE vmask is_in_roi(const RoiModel *roi, const vfloat *coordinates, vuint region) {
    vmask is_inside = roi->region ? equal(region, vu(roi->region)) : all_lanes();
    for (uint32_t i = 0; i < roi->bound_count; i++) {
        const BoundModel *bound = &roi->bounds[i];
        const vfloat coordinate = coordinate_along(&bound->axis, coordinates);
        is_inside =
            both(is_inside, both(at_most(vf(bound->from), coordinate), less(coordinate, vf(bound->to))));
    }
    return is_inside;
}

INLINE vmask is_hop_in_roi(const Model *model, const RoiModel *roi, const Deposit *deposit, vuint region) {
    if (!roi->has_whole_voxels || !roi->bound_count) return is_in_roi(roi, deposit->coordinates, region);
    const VoxelModel *grid = &model->voxels;
    const Vector center =
        from_voxel(grid, voxel_indices(grid, deposit->voxel), scaled(vector_of(grid->spacing), vf(0.5f)));
    const vfloat coordinates[AXIS_Z + 1] = {vf(0),    vf(0),    deposit->coordinates[AXIS_TIME],
                                            center.x, center.y, center.z};
    return is_in_roi(roi, coordinates, region);
}

/* A packet stays in one region for a whole round. */
RARE void score_rois(const Model *model, Compensated *scores, vuint region, const Deposit *deposits) {
    for (uint32_t i = 0; i < model->path_rois; i++) {
        const RoiModel *roi = MODEL_ARRAY(model, RoiModel, rois) + i;
        Compensated score = scores[i];
        for (const Deposit *hop = deposits; hop < deposits + (HELD_STEPS > 1 ? model->round_steps : 1); hop++)
            score = add_product(
                score, only(is_hop_in_roi(model, roi, hop, region), hop->amounts[roi->quantity]), vf(1));
        scores[i] = score;
    }
}

/* Takes a whole round if the back end holds steps, so that each tally is interpreted once for them all. */
INLINE void score_hops(const Model *model, Features features, Sink *sink, const Packet *packet,
                       const Deposit *deposits) {
    if (model->path_rois) score_rois(model, packet->rois, packet->region, deposits);
    for (uint32_t i = 0; i < model->path_tallies; i++) {
        const uint32_t axes = MODEL_ARRAY(model, TallyModel, tallies)[i].axis_count;
        if (features.geometry == GEOMETRY_VOXELS && features.level == LEVEL_PLAIN)
            score_in(model, features, sink, i, 0, packet, deposits);
        else if (axes == 2 && features.geometry != GEOMETRY_VOXELS && features.level != LEVEL_RICH)
            score_in(model, features, sink, i, 2, packet, deposits);
        else
            score_in(model, features, sink, i, axes, packet, deposits);
    }
}

INLINE vfloat dither_between_rounds(const Packet *packet) { return uniform(packet->stream.word[1]); }

INLINE vfloat weight_counts(const Packet *packet, vfloat weight) {
    return mul_add(flip_sign(weight, packet->sign), vf((float)(1 / WEIGHT_QUANTUM)),
                   dither_between_rounds(packet));
}

/* A history's whole score, of either sign, in one of the totals. */
INLINE void book(Sink *sink, const Packet *packet, vmask lanes, vuint total, vfloat weight) {
    sink_score(sink, 0, lanes, total, weight_counts(packet, weight));
}

#endif
