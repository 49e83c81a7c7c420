/* A grid of whole voxels. See common/interface.h. */
#ifndef TURBID_GEOMETRY_VOXELS_LANES_H
#define TURBID_GEOMETRY_VOXELS_LANES_H

#include "geometry/voxels/block_tracker.h"
#include "geometry/voxels/regions.h"

#define GEOMETRY_HAS_REGIONS 1
#define GEOMETRY_HAS_CELLS 1
#define GEOMETRY_HAS_VOXELS 1
#define GEOMETRY_HAS_AXIS_NORMALS 1
#define GEOMETRY_HAS_VOIDS 1
typedef VoxelModel GeometryModel;
typedef struct {
    vmask across[3]; /* the axis that it is normal to; at most one in each lane */
} Face;
typedef struct {
    vuint stride; /* what the last hop added to the cell's number */
    BlockTracker block;
} Tracker;
typedef struct {
    Vector indices, point; /* of its voxel, and within that */
    vmask is_at_wall;      /* it has gone through the wall of that voxel which the flight's normal gives */
} Probe;

INLINE vuint cell_region(const GeometryModel *geometry, vuint cell) { return voxel_region(geometry, cell); }
INLINE const VoxelModel *grid_of(const GeometryModel *geometry) { return geometry; }

#include "geometry/voxels/block_walk.h"
#include "geometry/voxels/entry.h"
#include "geometry/voxels/walls.h"

INLINE void update_tracker(const GeometryModel *geometry, Location *at) {
    if (geometry->has_blocks) track_block(geometry, at, all_lanes());
}

INLINE void cell_optics(const GeometryModel *geometry, const Location *at, Vector direction, vfloat *mua,
                        vfloat *free_path) {
    (void)direction;
    voxel_optics(geometry, at->cell, mua, free_path);
}

INLINE Boundary distance_to_boundary(const GeometryModel *geometry, const Location *at, vmask lanes,
                                     Vector direction, vfloat length) {
    return next_block_face(geometry, at, lanes, direction, length);
}

INLINE vmask pass_boundary(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction,
                           const Boundary *boundary) {
    if (!settle_at_faces(geometry, at, boundary, lanes)) return no_lanes();
    const vuint stride = pass_face(geometry, &boundary->face, lanes, direction, &at->position);
    at->cell = at->cell + stride;
    at->tracker.stride = select_uint(lanes, stride, at->tracker.stride);
    return except(lanes, equal(track_region(geometry, at, lanes), at->region));
}

INLINE Surface surface_at(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction) {
    (void)direction;
    Surface surface = {vu(0), at->cell - at->tracker.stride,           {lanes, lanes, lanes},
                       lanes, geometry->refracts ? lanes : no_lanes(), no_lanes(),
                       false};
    last_face(geometry, at, lanes, surface.across);
    if (geometry->has_walls) meet_walls(geometry, at, surface.across, &surface);
    surface.next_region = track_region(geometry, at, lanes);
    return surface;
}

INLINE Vector surface_point(const GeometryModel *geometry, const Location *at, const Surface *surface,
                            Vector direction) {
    return from_voxel(geometry, voxel_indices(geometry, surface->cell),
                      seen_from_before(geometry, at->position, surface->across, direction, surface->crosses));
}

INLINE void leave_surface(const GeometryModel *geometry, Location *at, const Surface *surface,
                          Vector direction, vmask reflects, vmask enters) {
    (void)enters;
    at->position = seen_from_before(geometry, at->position, surface->across, direction, reflects);
    at->cell = select_uint(reflects, surface->cell, at->cell);
}

INLINE vmask holds_tissue_at(const GeometryModel *geometry, vmask lanes, const Probe *probe,
                             Vector direction) {
    (void)direction;
    return except(lanes, equal(cell_region(geometry, voxel_number(geometry, probe->indices)), vu(0)));
}

INLINE Flight flight_from_source(const GeometryModel *geometry, const SourceSite *site, vmask lanes,
                                 Ray ray) {
    if (site->back_up > 0) ray = backed_up(ray, distance_to_back_up(geometry, site, lanes, ray, 0));
    return flight_into_grid(geometry, site, lanes, ray);
}

INLINE Flight flight_from_surface(const GeometryModel *geometry, const Location *at, Ray ray, Vector normal) {
    return flight_from_voxel(geometry, at, ray, normal);
}

CPU_NOINLINE void fly_straight(const GeometryModel *geometry, Flight *flight, vmask lanes) {
    for (;;) {
        const vuint region = cell_region(geometry, voxel_number(geometry, flight->probe.indices));
        lanes = check_skyline(geometry, flight, except(both(lanes, equal(region, vu(0))), flight->is_gone));
        if (!any(lanes)) return;
        const Boundary boundary =
            next_face(geometry, flight->probe.point, flight->ray.direction, vf(INFINITY));
        fly_to_next_voxel(geometry, flight, lanes, &boundary);
    }
}

INLINE Location flight_location(const GeometryModel *geometry, const Flight *flight) {
    const vuint cell = voxel_number(geometry, flight->probe.indices);
    return (Location){flight->probe.point, cell_region(geometry, cell), cell, {.stride = vu(0)}};
}

INLINE void reflect_flight(const GeometryModel *geometry, Flight *flight, vmask lanes) {
    restart_ray(flight, lanes, probe_point(geometry, flight));
    reflect_at_face(geometry, flight, lanes);
}

#endif
