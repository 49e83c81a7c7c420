/* Light in flight through outside voxels. See common/voids.h. */
#ifndef TURBID_GEOMETRY_VOXELS_FLIGHT_H
#define TURBID_GEOMETRY_VOXELS_FLIGHT_H

#include "geometry/voxels/grid.h"

/* Sets the normal to that of a face across this axis. */
INLINE void face_towards(Flight *flight, vmask lanes, int32_t axis) {
    flight->normal = select_vector(lanes, (Vector){vf(0), vf(0), vf(0)}, flight->normal);
    set_component(&flight->normal, axis, lanes,
                  flip_sign(vf(1), bits_of(component(flight->ray.direction, axis))));
}

/* Goes on into the voxel beyond the face `normal`. The point is already as seen from there. */
INLINE void step_over_face(const VoxelModel *grid, Flight *flight, vmask lanes) {
    EACH_AXIS(axis) {
        const vfloat index = component(flight->probe.indices, axis) + component(flight->normal, axis);
        const vmask stays = less_uint(floor_index(index), vu(grid->size[axis]));
        set_component(&flight->probe.indices, axis, both(lanes, stays), index);
        flight->probe.is_at_wall = either(flight->probe.is_at_wall, except(lanes, stays));
    }
    flight->is_gone = either(flight->is_gone, flight->probe.is_at_wall);
}

/* Whether the octant that the ray heads into holds no tissue. */
INLINE vmask is_past_tissue(const VoxelModel *grid, const Flight *flight) {
    const Vector direction = flight->ray.direction;
    const vuint column = (truncated(flight->probe.indices.x) >> grid->skyline_shift) * grid->skyline_rows +
                         (truncated(flight->probe.indices.y) >> grid->skyline_shift);
    const vuint octant =
        bits_of(direction.x) >> 31 << 2 | bits_of(direction.y) >> 31 << 1 | bits_of(direction.z) >> 31;
    const vfloat farthest = from_bits(gather(GEOMETRY_ARRAY(grid, float, skyline), column * 8U + octant));
    return less(farthest, flip_sign(flight->probe.indices.z, bits_of(direction.z)));
}

/* Returns the lanes that are not yet known to be past all tissue. */
INLINE vmask check_skyline(const VoxelModel *grid, Flight *flight, vmask lanes) {
    if (!grid->skyline_rows || !any(lanes)) return lanes;
    flight->is_gone = either(flight->is_gone, both(lanes, is_past_tissue(grid, flight)));
    return except(lanes, flight->is_gone);
}

INLINE void fly_by(Flight *flight, vfloat length) {
    flight->distance = flight->distance + length;
    flight->probe.point = add_scaled(flight->probe.point, flight->ray.direction, length);
}

INLINE void fly_to_next_voxel(const VoxelModel *grid, Flight *flight, vmask lanes, const Boundary *boundary) {
    fly_by(flight, masked(lanes, boundary->distance));
    const vuint stride = pass_face(grid, &boundary->face, lanes, flight->ray.direction, &flight->probe.point);
    flight->is_gone = either(flight->is_gone, both(lanes, equal(stride, vu(0))));
    EACH_AXIS(axis) face_towards(flight, both(lanes, boundary->face.across[axis]), axis);
    step_over_face(grid, flight, lanes);
}

/* At a wall, the probe's point is already as seen from beyond it. */
INLINE Vector flight_point(const GeometryModel *geometry, const Flight *flight) {
    return from_voxel(
        grid_of(geometry),
        add_scaled(flight->probe.indices, flight->normal, masked(flight->probe.is_at_wall, vf(1))),
        flight->probe.point);
}

INLINE Probe probe_at(Vector indices, Vector point) {
    Probe probe;
    memset(&probe, 0, sizeof probe);
    probe.indices = indices;
    probe.point = point;
    return probe;
}

/* The packet already counts as in the voxel beyond the face. */
INLINE Flight flight_from_voxel(const VoxelModel *grid, const Location *at, Ray ray, Vector normal) {
    Flight flight = {ray, vf(0), normal, no_lanes(), probe_at(voxel_indices(grid, at->cell), at->position)};
    EACH_AXIS(axis) {
        const vmask is_beyond = at_most(vf((float)grid->size[axis]), component(flight.probe.indices, axis));
        flight.is_gone = either(flight.is_gone, is_beyond);
        set_component(&flight.probe.indices, axis, is_beyond, vf(0));
    }
    return flight;
}

INLINE Vector probe_point(const VoxelModel *grid, const Flight *flight) {
    return from_voxel(grid, flight->probe.indices, flight->probe.point);
}

INLINE void reverse_at_face(const VoxelModel *grid, Flight *flight, vmask lanes, int32_t axis) {
    const vfloat cosine = -component(flight->ray.direction, axis);
    set_component(&flight->ray.direction, axis, lanes, cosine);
    set_component(&flight->normal, axis, lanes, -component(flight->normal, axis));
    set_component(&flight->probe.point, axis, lanes, face_ahead(grid->spacing[axis], -cosine));
}

INLINE vmask turn_at_walls(const GeometryModel *geometry, Flight *flight, vmask lanes) {
    const VoxelModel *grid = grid_of(geometry);
    vmask kept = no_lanes();
    if (!grid->has_walls) return kept;
    EACH_AXIS(axis) {
        const vfloat normal = component(flight->normal, axis);
        const vmask meets = both(both(lanes, flight->probe.is_at_wall), less(vf(0), absolute(normal)));
        const vuint wall = select_uint(is_negative(normal), vu(grid->walls[axis]), vu(grid->walls[3 + axis]));
        const vmask mirrors = both(meets, equal(wall, vu(WALL_MIRROR))),
                    wraps = both(meets, equal(wall, vu(WALL_PERIODIC)));
        reverse_at_face(grid, flight, mirrors, axis);
        set_component(&flight->probe.indices, axis, wraps,
                      masked(is_negative(normal), vf((float)(grid->size[axis] - 1))));
        kept = either(kept, either(mirrors, wraps));
    }
    flight->is_gone = except(flight->is_gone, kept);
    flight->probe.is_at_wall = except(flight->probe.is_at_wall, kept);
    if (any(kept)) restart_ray(flight, kept, probe_point(grid, flight));
    return kept;
}

/* Goes back through the face by which it came into its voxel. */
INLINE void reflect_at_face(const VoxelModel *grid, Flight *flight, vmask lanes) {
    EACH_AXIS(axis) {
        reverse_at_face(grid, flight, both(lanes, less(vf(0), absolute(component(flight->normal, axis)))),
                        axis);
    }
    step_over_face(grid, flight, lanes);
}

#endif
