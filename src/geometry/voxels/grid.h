/* The traits and types of a grid of voxels, and its arithmetic on lanes. */
#ifndef TURBID_GEOMETRY_VOXELS_GRID_H
#define TURBID_GEOMETRY_VOXELS_GRID_H

#include "geometry/voxels/model.h"
#include "lanes/math.h"

#define GEOMETRY_HAS_REGIONS 1
#define GEOMETRY_HAS_CELLS 1
#define GEOMETRY_HAS_VOXELS 1
#define GEOMETRY_HAS_AXIS_NORMALS 1
#define GEOMETRY_HAS_VOIDS 1
typedef VoxelModel GeometryModel;
typedef struct {
    vuint stride; /* what the last hop added to the cell's number */
} Tracker;
typedef struct {
    vmask across[3]; /* the axis that it is normal to; at most one in each lane */
} Face;
typedef struct {
    Vector indices, point; /* of its voxel, and within that */
    vmask is_at_wall;      /* it has gone through the wall of that voxel which the flight's normal gives */
} Probe;

#include "geometry/common/voids.h"

INLINE vuint cell_region(const GeometryModel *geometry, vuint cell) {
    if (__builtin_expect(geometry->has_wide_regions, 0))
        return gather_half(GEOMETRY_ARRAY(geometry, uint16_t, regions), cell);
    return gather_byte(GEOMETRY_ARRAY(geometry, uint8_t, regions), cell);
}

/* The coordinate, within a voxel, of the face that a ray with this direction cosine heads for. */
INLINE vfloat face_ahead(float spacing, vfloat cosine) {
    return select_float(is_negative(cosine), vf(0), vf(spacing));
}

/* The face that a ray meets within `length`, if any. A ray along a face has a distance of NaN, and misses it.
 */
INLINE Boundary next_face(const VoxelModel *grid, Vector from, Vector direction, vfloat length) {
    vmask across[3];
    EACH_AXIS(axis) {
        const vfloat cosine = component(direction, axis);
        const vfloat distance = (face_ahead(grid->spacing[axis], cosine) - component(from, axis)) / cosine;
        across[axis] = less(distance, length);
        length = minimum(distance, length);
    }
    const vmask across_y_or_z = either(across[1], across[2]);
    const Face face = {{except(across[0], across_y_or_z), except(across[1], across[2]), across[2]}};
    return (Boundary){maximum(length, vf(0)), either(across[0], across_y_or_z), face};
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

#endif
