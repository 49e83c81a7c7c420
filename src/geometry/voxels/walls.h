/* A packet at a surface that is the face of a voxel, or one of the grid's walls. A hop that ends on a face
 * goes on into the voxel beyond at once, so the packet already counts as past it, until it is reflected. */
#ifndef TURBID_GEOMETRY_VOXELS_WALLS_H
#define TURBID_GEOMETRY_VOXELS_WALLS_H

#include "geometry/voxels/grid.h"

/* The axis that the last hop's face is normal to; none if that hop stayed in its voxel. */
INLINE void last_face(const VoxelModel *grid, const Location *at, vmask lanes, vmask across[3]) {
    const vuint stride = at->tracker.stride,
                magnitude = select_uint(is_negative(from_bits(stride)), -stride, stride);
    EACH_AXIS(axis) across[axis] = both(lanes, equal(magnitude, vu(grid->stride[axis])));
}

/* Applies the rules of the grid's six walls, where the surface is one of them. */
INLINE void meet_walls(const VoxelModel *grid, Location *at, const vmask across[3], Surface *surface) {
    const Vector indices = voxel_indices(grid, surface->cell);
    const vuint stride = at->tracker.stride;
    const vmask backwards = is_negative(from_bits(stride));
    EACH_AXIS(axis) {
        const vuint end = select_uint(backwards, vu(0), vu(grid->size[axis] - 1));
        const vmask meets = both(across[axis], equal(truncated(component(indices, axis)), end));
        const vuint wall = select_uint(
            meets, select_uint(backwards, vu(grid->walls[axis]), vu(grid->walls[3 + axis])), vu(WALL_OPEN));
        surface->is_mirror = either(surface->is_mirror, equal(wall, vu(WALL_MIRROR)));
        surface->has_fresnel = either(except(surface->has_fresnel, equal(wall, vu(WALL_ABSORBING))),
                                      equal(wall, vu(WALL_FRESNEL)));
        at->cell =
            select_uint(equal(wall, vu(WALL_PERIODIC)), at->cell - stride * grid->size[axis], at->cell);
    }
}

/* In the chosen lanes, restates the position as seen from the voxel before the face. */
INLINE Vector seen_from_before(const VoxelModel *grid, Vector position, const vmask across[3],
                               Vector direction, vmask lanes) {
    EACH_AXIS(axis) {
        set_component(&position, axis, both(lanes, across[axis]),
                      face_ahead(grid->spacing[axis], component(direction, axis)));
    }
    return position;
}

#endif
