/* Finds the bins of tallies and the regions of interest that hold a point. Its coordinates are an array by
 * AxisKind. */
#ifndef TURBID_TRANSPORT_BINS_H
#define TURBID_TRANSPORT_BINS_H

#include "lanes/math.h"
#include "transport/model.h"

/* A share of what one hop leaves, placed at a random point along it. The amounts are 0 in lanes that did not
 * move. */
typedef struct {
    vfloat coordinates[AXIS_Z + 1]; /* by AxisKind; the time is an optical path */
    vfloat amounts[2];              /* by Quantity: weight absorbed, and weight integrated over length */
    vfloat dither;                  /* see scorer.h */
    vuint cell;                     /* of the geometry */
    Vector direction;               /* only with FEATURE_FIELDS */
} Deposit;

/* Of light that has left the tissue. */
INLINE void set_coordinates(vfloat coordinates[AXIS_ANGLE + 1], vuint source, vfloat path, Vector at) {
    for (uint32_t kind = 0; kind <= AXIS_ANGLE; kind++) coordinates[kind] = vf(0);
    coordinates[AXIS_SOURCE] = to_float((vint)source);
    coordinates[AXIS_TIME] = path;
    EACH_AXIS(axis) coordinates[AXIS_X + axis] = component(at, axis);
}

INLINE vfloat coordinate_along(const AxisModel *axis, const vfloat *coordinates) {
    if (axis->kind != AXIS_R && axis->kind != AXIS_RADIUS) return coordinates[axis->kind];
    const Vector offset = {coordinates[AXIS_X] - axis->center[0], coordinates[AXIS_Y] - axis->center[1],
                           axis->kind == AXIS_R ? vf(0) : coordinates[AXIS_Z] - axis->center[2]};
    return square_root(dot(offset, offset));
}

/* A tally's cells are its bins in C order, and then one that stands for everywhere else. */
typedef struct {
    vuint cell; /* along the axes so far */
    vmask is_inside;
} Bin;

INLINE Bin bin_along(const AxisModel *axes, uint32_t count, const vfloat *coordinates) {
    Bin bin = {vu(0), all_lanes()};
    for (uint32_t i = 0; i < count; i++) {
        const AxisModel *axis = &axes[i];
        const vfloat place = mul_add(coordinate_along(axis, coordinates), vf(axis->scale), vf(axis->offset));
        const vuint index = minimum_uint(floor_index(place), vu(axis->last_cell));
        const vmask is_inside = less_uint(index, vu(axis->cells));
        bin = (Bin){bin.cell * axis->cells + index, i ? both(bin.is_inside, is_inside) : is_inside};
    }
    return bin;
}

/* For a tally on voxels, which follow its other axes. */
INLINE Bin bin_in_voxel(const TallyModel *tally, Bin bin, vuint voxel) {
    return (Bin){bin.cell * tally->voxel_cells + minimum_uint(voxel, vu(tally->voxel_cells - 1)),
                 bin.is_inside};
}

INLINE vuint cell_of(const TallyModel *tally, Bin bin) {
    return select_uint(bin.is_inside, bin.cell, vu(tally->cells));
}

/* A sensitivity has a cell for everywhere else for each pair of a source and a detector, which are its first
 * axes. */
INLINE vuint sensitivity_cell_of(const TallyModel *tally, Bin bin, const vfloat *coordinates) {
    uint32_t pair_axes = 0;
    while (pair_axes < tally->axis_count && tally->axes[pair_axes].kind <= AXIS_DETECTOR) pair_axes++;
    const Bin pair = bin_along(tally->axes, pair_axes, coordinates);
    return select_uint(bin.is_inside, bin.cell, tally->cells + select_uint(pair.is_inside, pair.cell, vu(0)));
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

#endif
