/* From a source to the first voxel of tissue. */
#ifndef TURBID_GEOMETRY_VOXELS_ENTRY_H
#define TURBID_GEOMETRY_VOXELS_ENTRY_H

#include "geometry/voxels/flight.h"

/* Flies up to the grid's bounding box, by the slab method. `place` and `velocity` are the ray's position and
 * direction in voxels. A ray that starts within the box, but came in by one of the sides `beyond`, backs up
 * to that side. */
INLINE void reach_box(const VoxelModel *grid, Flight *flight, Vector place, Vector velocity,
                      uint32_t beyond) {
    vfloat leaves = vf(INFINITY);
    vuint entry = vu(0);
    flight->distance = vf(-INFINITY);
    EACH_AXIS(axis) {
        const vfloat from = component(place, axis), speed = component(velocity, axis),
                     size = vf((float)grid->size[axis]);
        const vmask advances = less(vf(0), absolute(speed));
        const vfloat near = masked(is_negative(speed), size), enters = (near - from) / speed;
        const vmask is_last = both(advances, less(flight->distance, enters));
        face_towards(flight, is_last, axis);
        entry = select_uint(
            is_last,
            select_uint(is_negative(speed), vu(beyond & HIGH_SIDE(axis)), vu(beyond & LOW_SIDE(axis))),
            entry);
        flight->distance = select_float(is_last, enters, flight->distance);
        leaves = select_float(advances, minimum((size - near - from) / speed, leaves), leaves);
        flight->is_gone =
            either(flight->is_gone, except(either(less(from, vf(0)), at_most(size, from)), advances));
    }
    const vmask is_within = both(equal(entry, vu(0)), less(flight->distance, vf(0)));
    flight->normal = select_vector(is_within, (Vector){vf(0), vf(0), vf(0)}, flight->normal);
    flight->is_gone = either(flight->is_gone, at_most(leaves, maximum(flight->distance, vf(0))));
    flight->distance = select_float(either(is_within, flight->is_gone), vf(0), flight->distance);
}

/* A point on a face belongs to the voxel that the ray heads into. */
INLINE void find_voxel(const VoxelModel *grid, Flight *flight, Vector place, Vector velocity) {
    EACH_AXIS(axis) {
        const vfloat size = vf((float)grid->size[axis]), speed = component(velocity, axis);
        const vfloat at = select_float(
            less(vf(0), absolute(component(flight->normal, axis))), masked(is_negative(speed), size),
            minimum(maximum(mul_add(speed, flight->distance, component(place, axis)), vf(0)), size));
        const vfloat whole = to_float((vint)truncated(at));
        const vfloat index = select_float(both(less(speed, vf(0)), at_most(at, whole)), whole - 1.0f, whole);
        const vfloat inside = minimum(maximum(index, vf(0)), size - 1.0f);
        set_component(&flight->probe.indices, axis, all_lanes(), inside);
        set_component(&flight->probe.point, axis, all_lanes(), (at - inside) * grid->spacing[axis]);
    }
}

/* A source that lies on a face of the tissue shines through it. */
INLINE void enter_through_own_face(const GeometryModel *geometry, Flight *flight) {
    const VoxelModel *grid = grid_of(geometry);
    const vmask has_no_face = at_most(dot(flight->normal, flight->normal), vf(0));
    EACH_AXIS(axis) {
        const vfloat cosine = component(flight->ray.direction, axis);
        const vuint behind =
            voxel_number(grid, flight->probe.indices) +
            select_uint(is_negative(cosine), vu(grid->stride[axis]), vu(-grid->stride[axis]));
        const vfloat gap = component(flight->probe.point, axis) - face_ahead(grid->spacing[axis], -cosine);
        const vmask is_on_face = both(less(vf(0), absolute(cosine)), at_most(absolute(gap), vf(0)));
        face_towards(flight, both(both(has_no_face, is_on_face), equal(cell_region(geometry, behind), vu(0))),
                     axis);
    }
}

/* Puts on a face the places that only rounding has kept from it. */
INLINE Vector snapped_to_faces(const VoxelModel *grid, const SourceSite *site, Vector place) {
    EACH_AXIS(axis) {
        const float rounding =
            0x1p-22f * (site->extent[axis] / grid->spacing[axis] + fabsf(grid->anchor[axis]));
        const vfloat at = component(place, axis);
        const vfloat face =
            to_float((vint)truncated(minimum(maximum(at, vf(0)), vf((float)grid->size[axis])) + 0.5f));
        set_component(&place, axis, less(absolute(at - face), vf(rounding)), face);
    }
    return place;
}

/* A ray starts in the tissue if the voxel that holds its place has any. A voxel holds its three low faces. */
INLINE void start_in_voxel(const GeometryModel *geometry, Flight *flight, vmask lanes, Vector place) {
    const VoxelModel *grid = grid_of(geometry);
    Vector indices = place, point = place;
    EACH_AXIS(axis) {
        const vuint index = floor_index(component(place, axis));
        lanes = both(lanes, less_uint(index, vu(grid->size[axis])));
        const vfloat whole = to_float((vint)minimum_uint(index, vu(grid->size[axis] - 1)));
        set_component(&indices, axis, all_lanes(), whole);
        set_component(&point, axis, all_lanes(), (component(place, axis) - whole) * grid->spacing[axis]);
    }
    lanes = except(lanes, equal(cell_region(geometry, voxel_number(grid, indices)), vu(0)));
    flight->probe.indices = select_vector(lanes, indices, flight->probe.indices);
    flight->probe.point = select_vector(lanes, point, flight->probe.point);
    flight->normal = select_vector(lanes, (Vector){vf(0), vf(0), vf(0)}, flight->normal);
    flight->distance = select_float(lanes, vf(0), flight->distance);
    flight->is_gone = except(flight->is_gone, lanes);
}

/* Each kernel defines it. */
INLINE vmask holds_tissue_at(const GeometryModel *geometry, vmask lanes, const Probe *probe,
                             Vector direction);

/* Of the point at a distance along a ray. */
INLINE vmask is_in_tissue(const GeometryModel *geometry, vmask lanes, const Ray *ray, float distance) {
    const VoxelModel *grid = grid_of(geometry);
    const Vector point = add_scaled(ray->position, ray->direction, vf(distance));
    Probe probe = probe_at(point, point);
    EACH_AXIS(axis) {
        const vfloat place = component(point, axis) / grid->spacing[axis] + grid->anchor[axis];
        const vuint index = floor_index(place);
        lanes = both(lanes, less_uint(index, vu(grid->size[axis])));
        const vfloat whole = to_float((vint)minimum_uint(index, vu(grid->size[axis] - 1)));
        set_component(&probe.indices, axis, all_lanes(), whole);
        set_component(&probe.point, axis, all_lanes(), (place - whole) * grid->spacing[axis]);
    }
    return holds_tissue_at(geometry, lanes, &probe, ray->direction);
}

/* How far each ray must start behind its place, to come from outside: see `back_up` in a SourceSite. It is 0
 * for one that does not. A ray within `rounding` of a surface lies on it. */
NOINLINE vfloat distance_to_back_up(const GeometryModel *geometry, const SourceSite *site, vmask lanes,
                                    Ray ray, float rounding) {
    vfloat back = vf(0);
    lanes = is_in_tissue(geometry, lanes, &ray, rounding);
    for (uint32_t i = 0; i <= (site->back_up > 0 ? BACK_UP_TRIES : 0) && any(lanes); i++) {
        const float distance = rounding + (i ? BACK_UP_DISTANCE(site, i - 1) : 0);
        const vmask inside = is_in_tissue(geometry, lanes, &ray, -distance);
        back = select_float(except(lanes, inside), vf(distance), back);
        lanes = inside;
    }
    return back;
}

INLINE Ray backed_up(Ray ray, vfloat distance) {
    return (Ray){add_scaled(ray.position, ray.direction, -distance), ray.direction,
                 mul_add(-distance, ray.n, ray.path), ray.n};
}

INLINE Flight flight_into_grid(const GeometryModel *geometry, const SourceSite *site, vmask lanes, Ray ray) {
    const VoxelModel *grid = grid_of(geometry);
    Vector place = ray.position, velocity = ray.direction;
    EACH_AXIS(axis) {
        set_component(&place, axis, all_lanes(),
                      component(place, axis) / grid->spacing[axis] + grid->anchor[axis]);
        set_component(&velocity, axis, all_lanes(), component(velocity, axis) / grid->spacing[axis]);
    }
    if (site->starts_in_cell) place = snapped_to_faces(grid, site, place);
    Flight flight = {ray, vf(0), {vf(0), vf(0), vf(0)}, except(all_lanes(), lanes), probe_at(place, place)};
    reach_box(grid, &flight, place, velocity, site->starts_in_cell ? 0 : site->beyond);
    find_voxel(grid, &flight, place, velocity);
    enter_through_own_face(geometry, &flight);
    if (site->starts_in_cell) start_in_voxel(geometry, &flight, lanes, place);
    return flight;
}

#endif
