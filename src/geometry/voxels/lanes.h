/* Moving through a grid of voxels. A position counts from the corner of its own voxel. Voxels are numbered in
 * C order, with one more on each axis that stands for the outside at both its ends. */
#ifndef TURBID_GEOMETRY_VOXELS_LANES_H
#define TURBID_GEOMETRY_VOXELS_LANES_H

#include "lanes/math.h"
#include "transport/model.h"

/* The regions are the tissues and the outside. */
INLINE vuint tissue_at(const Model *model, vuint voxel) {
    if (__builtin_expect(model->region_count > UINT8_MAX + 1, 0))
        return gather_half(MODEL_ARRAY(model, uint16_t, voxels.tissues), voxel);
    return gather_byte(MODEL_ARRAY(model, uint8_t, voxels.tissues), voxel);
}

typedef struct {
    vfloat distance;
    vmask across[3]; /* at most one in each lane */
} Face;

INLINE vfloat face_ahead(float spacing, vfloat cosine) {
    return pick(is_negative(cosine), vf(0), vf(spacing));
}

/* The face that a ray meets within `length`, if any. A ray along a face has a distance of NaN, and misses it.
 */
INLINE Face next_face(const VoxelModel *grid, Vector from, Vector direction, vfloat length) {
    Face face;
    EACH_AXIS(axis) {
        const vfloat cosine = component(direction, axis);
        const vfloat distance = (face_ahead(grid->spacing[axis], cosine) - component(from, axis)) / cosine;
        face.across[axis] = less(distance, length);
        length = minimum(distance, length);
    }
    face.across[0] = except(face.across[0], either(face.across[1], face.across[2]));
    face.across[1] = except(face.across[1], face.across[2]);
    face.distance = maximum(length, vf(0));
    return face;
}

/* Restates a point on the face as seen from the voxel beyond. Returns the change in the voxel's number. */
INLINE vuint pass_face(const VoxelModel *grid, const Face *face, vmask lanes, Vector direction,
                       Vector *point) {
    vuint stride = vu(0);
    EACH_AXIS(axis) {
        const vmask crosses = both(lanes, face->across[axis]),
                    backwards = is_negative(component(direction, axis));
        set_component(point, axis, crosses, only(backwards, vf(grid->spacing[axis])));
        stride =
            pick_bits(crosses, pick_bits(backwards, vu(-grid->stride[axis]), vu(grid->stride[axis])), stride);
    }
    return stride;
}

/* For a quotient below 2^20, which single precision then misses by at most 1. */
INLINE vuint quotient(vuint dividend, uint32_t divisor) {
    const vuint guess = truncated(to_float((vint)dividend) * (1 / (float)divisor)),
                rest = dividend - guess * divisor;
    return pick_bits(is_negative(from_bits(rest)), guess - 1,
                     pick_bits(below(rest, vu(divisor)), guess, guess + 1));
}

INLINE Vector voxel_indices(const VoxelModel *grid, vuint voxel) {
    voxel = smaller(voxel, vu(grid->cells));
    const vuint x = quotient(voxel, grid->stride[0]), in_slice = voxel - x * grid->stride[0];
    const vuint y = quotient(in_slice, grid->stride[1]), z = in_slice - y * grid->stride[1];
    return (Vector){to_float((vint)x), to_float((vint)y), to_float((vint)z)};
}

INLINE vuint voxel_number(const VoxelModel *grid, Vector indices) {
    return truncated(indices.x) * grid->stride[0] + truncated(indices.y) * grid->stride[1] +
           truncated(indices.z);
}

/* To the coordinates that count from the anchor. */
INLINE Vector from_voxel(const VoxelModel *grid, Vector indices, Vector point) {
    return (Vector){mul_add(indices.x - grid->anchor[0], vf(grid->spacing[0]), point.x),
                    mul_add(indices.y - grid->anchor[1], vf(grid->spacing[1]), point.y),
                    mul_add(indices.z - grid->anchor[2], vf(grid->spacing[2]), point.z)};
}

#endif
