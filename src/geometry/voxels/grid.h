/* The arithmetic of a grid of voxels on lanes. This file, flight.h, entry.h and walls.h serve both the kernel
 * of whole voxels and that of smooth ones. Each first defines its traits and types, `grid_of`, and
 * `cell_region`, which is 0 only for a voxel that is all outside. */
#ifndef TURBID_GEOMETRY_VOXELS_GRID_H
#define TURBID_GEOMETRY_VOXELS_GRID_H

#include "geometry/common/voids.h"
#include "geometry/voxels/model.h"

/* The coordinate, within a voxel, of the face that a ray with this direction cosine heads for. */
INLINE vfloat face_ahead(float spacing, vfloat cosine) {
    return select_float(is_negative(cosine), vf(0), vf(spacing));
}

/* The face that a ray meets within `length`, if any. A ray along a face has a distance of NaN, and misses it.
 */
INLINE Boundary next_face_of_box(Vector low, Vector high, Vector from, Vector direction, vfloat length) {
    vmask across[3];
    EACH_AXIS(axis) {
        const vfloat cosine = component(direction, axis);
        const vfloat face = select_float(is_negative(cosine), component(low, axis), component(high, axis));
        const vfloat distance = (face - component(from, axis)) / cosine;
        across[axis] = less(distance, length);
        length = minimum(distance, length);
    }
    const vmask across_y_or_z = either(across[1], across[2]);
    const Face face = {{except(across[0], across_y_or_z), except(across[1], across[2]), across[2]}};
    return (Boundary){maximum(length, vf(0)), either(across[0], across_y_or_z), face};
}

INLINE Boundary next_face(const VoxelModel *grid, Vector from, Vector direction, vfloat length) {
    return next_face_of_box((Vector){vf(0), vf(0), vf(0)}, vector_of(grid->spacing), from, direction, length);
}

/* Restates a point on the face as seen from the voxel beyond. Returns the change in the voxel's number. */
INLINE vuint pass_face(const VoxelModel *grid, const Face *face, vmask lanes, Vector direction,
                       Vector *point) {
    vuint stride = vu(0);
    EACH_AXIS(axis) {
        const vmask crosses = both(lanes, face->across[axis]),
                    backwards = is_negative(component(direction, axis));
        set_component(point, axis, crosses, masked(backwards, vf(grid->spacing[axis])));
        stride = select_uint(crosses, select_uint(backwards, vu(-grid->stride[axis]), vu(grid->stride[axis])),
                             stride);
    }
    return stride;
}

/* Integer division, for a quotient below 2^20, which single precision then misses by at most 1. */
INLINE vuint quotient(vuint dividend, uint32_t divisor) {
    const vuint guess = truncated(to_float((vint)dividend) * (1 / (float)divisor)),
                rest = dividend - guess * divisor;
    return select_uint(is_negative(from_bits(rest)), guess - 1,
                       select_uint(less_uint(rest, vu(divisor)), guess, guess + 1));
}

INLINE Vector voxel_indices(const VoxelModel *grid, vuint voxel) {
    voxel = minimum_uint(voxel, vu(grid->cells));
    const vuint x = quotient(voxel, grid->stride[0]), in_slice = voxel - x * grid->stride[0];
    const vuint y = quotient(in_slice, grid->stride[1]), z = in_slice - y * grid->stride[1];
    return (Vector){to_float((vint)x), to_float((vint)y), to_float((vint)z)};
}

INLINE vuint voxel_number(const VoxelModel *grid, Vector indices) {
    return truncated(indices.x) * grid->stride[0] + truncated(indices.y) * grid->stride[1] +
           truncated(indices.z);
}

/* Turns a point within a voxel into one that counts from the anchor. */
INLINE Vector from_voxel(const VoxelModel *grid, Vector indices, Vector point) {
    return (Vector){mul_add(indices.x - grid->anchor[0], vf(grid->spacing[0]), point.x),
                    mul_add(indices.y - grid->anchor[1], vf(grid->spacing[1]), point.y),
                    mul_add(indices.z - grid->anchor[2], vf(grid->spacing[2]), point.z)};
}

INLINE Vector from_anchor(const GeometryModel *geometry, const Location *at, Vector point) {
    return from_voxel(grid_of(geometry), voxel_indices(grid_of(geometry), at->cell), point);
}

INLINE Vector cell_center(const GeometryModel *geometry, vuint cell) {
    return from_voxel(grid_of(geometry), voxel_indices(grid_of(geometry), cell),
                      scaled(vector_of(grid_of(geometry)->spacing), vf(0.5f)));
}

INLINE void voxel_optics(const VoxelModel *grid, vuint cell, vfloat *mua, vfloat *free_path) {
    *mua = from_bits(gather(GEOMETRY_ARRAY(grid, float, mua), cell));
    *free_path = from_bits(gather(GEOMETRY_ARRAY(grid, float, free_paths), cell));
}

#endif
