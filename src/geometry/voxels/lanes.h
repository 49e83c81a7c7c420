/* A grid of voxels. See common/interface.h. A hop that ends on a face goes on into the voxel beyond at once,
 * so a packet at a surface already counts as past it, until it is reflected. */
#ifndef TURBID_GEOMETRY_VOXELS_LANES_H
#define TURBID_GEOMETRY_VOXELS_LANES_H

#include "geometry/voxels/entry.h"

INLINE void update_tracker(const GeometryModel *geometry, Location *at) { (void)geometry, (void)at; }

INLINE Vector from_anchor(const GeometryModel *geometry, const Location *at, Vector point) {
    return from_voxel(geometry, voxel_indices(geometry, at->cell), point);
}

INLINE Vector cell_center(const GeometryModel *geometry, vuint cell) {
    return from_voxel(geometry, voxel_indices(geometry, cell),
                      scaled(vector_of(geometry->spacing), vf(0.5f)));
}

INLINE void cell_optics(const GeometryModel *geometry, const Location *at, Vector direction, vfloat *mua,
                        vfloat *free_path) {
    (void)direction;
    *mua = from_bits(gather(GEOMETRY_ARRAY(geometry, float, mua), at->cell));
    *free_path = from_bits(gather(GEOMETRY_ARRAY(geometry, float, free_paths), at->cell));
}

INLINE Boundary distance_to_boundary(const GeometryModel *geometry, const Location *at, vmask lanes,
                                     Vector direction, vfloat length) {
    (void)lanes;
    return next_face(geometry, at->position, direction, length);
}

INLINE vmask pass_boundary(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction,
                           const Boundary *boundary) {
    const vuint stride = pass_face(geometry, &boundary->face, lanes, direction, &at->position);
    at->cell = at->cell + stride;
    at->tracker.stride = select_uint(lanes, stride, at->tracker.stride);
    return except(lanes, equal(cell_region(geometry, at->cell), at->region));
}

/* Applies the rules of the grid's six walls, where the surface is one of them. */
INLINE void meet_walls(const VoxelModel *grid, Location *at, Surface *surface) {
    const Vector indices = voxel_indices(grid, surface->cell);
    const vuint stride = at->tracker.stride;
    const vmask backwards = is_negative(from_bits(stride));
    EACH_AXIS(axis) {
        const vuint end = select_uint(backwards, vu(0), vu(grid->size[axis] - 1));
        const vmask meets = both(surface->across[axis], equal(truncated(component(indices, axis)), end));
        const vuint wall = select_uint(
            meets, select_uint(backwards, vu(grid->walls[axis]), vu(grid->walls[3 + axis])), vu(WALL_OPEN));
        surface->is_mirror = either(surface->is_mirror, equal(wall, vu(WALL_MIRROR)));
        surface->has_fresnel = either(except(surface->has_fresnel, equal(wall, vu(WALL_ABSORBING))),
                                      equal(wall, vu(WALL_FRESNEL)));
        at->cell =
            select_uint(equal(wall, vu(WALL_PERIODIC)), at->cell - stride * grid->size[axis], at->cell);
    }
}

INLINE Surface surface_at(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction) {
    (void)direction;
    const vuint stride = at->tracker.stride,
                magnitude = select_uint(is_negative(from_bits(stride)), -stride, stride);
    Surface surface = {vu(0),
                       at->cell - stride,
                       {lanes, lanes, lanes},
                       lanes,
                       geometry->refracts ? lanes : no_lanes(),
                       no_lanes(),
                       false};
    EACH_AXIS(axis) surface.across[axis] = both(lanes, equal(magnitude, vu(geometry->stride[axis])));
    if (geometry->has_walls) meet_walls(geometry, at, &surface);
    surface.next_region = cell_region(geometry, at->cell);
    return surface;
}

/* In the chosen lanes, restates the position as seen from the voxel before the surface. */
INLINE Vector seen_from_before(const VoxelModel *grid, Vector position, const Surface *surface,
                               Vector direction, vmask lanes) {
    EACH_AXIS(axis) {
        set_component(&position, axis, both(lanes, surface->across[axis]),
                      face_ahead(grid->spacing[axis], component(direction, axis)));
    }
    return position;
}

INLINE Vector surface_point(const GeometryModel *geometry, const Location *at, const Surface *surface,
                            Vector direction) {
    return from_voxel(geometry, voxel_indices(geometry, surface->cell),
                      seen_from_before(geometry, at->position, surface, direction, surface->crosses));
}

INLINE void leave_surface(const GeometryModel *geometry, Location *at, const Surface *surface,
                          Vector direction, vmask reflects, vmask enters) {
    (void)enters;
    at->position = seen_from_before(geometry, at->position, surface, direction, reflects);
    at->cell = select_uint(reflects, surface->cell, at->cell);
}

#endif
