/* The traits and types of a mesh, and light in flight outside it. See common/voids.h. */
#ifndef TURBID_GEOMETRY_MESH_FLIGHT_H
#define TURBID_GEOMETRY_MESH_FLIGHT_H

#include "geometry/mesh/entry.h"

#define GEOMETRY_HAS_REGIONS 1
#define GEOMETRY_HAS_CELLS 1
#define GEOMETRY_HAS_VOIDS 1
typedef MeshModel GeometryModel;
typedef vuint Face; /* its side of the element, from 0 to 3 */
typedef struct {
    Face side; /* that the last hop headed for */
} Tracker;
typedef struct {
    Vector point;
    vuint cell;
    vmask is_in_tissue;
} Probe;

#include "geometry/common/voids.h"

INLINE vuint element_region(const MeshModel *mesh, vuint element) {
    return gather_half(GEOMETRY_ARRAY(mesh, uint16_t, regions), element);
}

INLINE vuint beyond_face(const MeshModel *mesh, const Location *at) {
    return gather(GEOMETRY_ARRAY(mesh, uint32_t, beyond), at->cell * 4U + at->tracker.side);
}

/* Ends the flights at their entries, or for good where there is none. */
INLINE void fly_to_entry(const MeshModel *mesh, Flight *flight, vmask lanes, const MeshEntry *entry) {
    const vmask enters = both(lanes, less(entry->distance, vf(INFINITY)));
    Probe *probe = &flight->probe;
    vfloat plane[4];
    gather_quad(face_plane(mesh, 0), entry->face, plane);
    flight->is_gone = either(flight->is_gone, except(lanes, enters));
    flight->distance = select_float(enters, flight->distance + entry->distance, flight->distance);
    flight->normal = select_vector(enters, (Vector){-plane[0], -plane[1], -plane[2]}, flight->normal);
    probe->point = select_vector(enters, entry->point, probe->point);
    probe->cell = select_uint(enters, entry->face >> 2, probe->cell);
    probe->is_in_tissue = either(probe->is_in_tissue, enters);
}

/* Rounding may have put light that left near a hollow edge just past the next face, so the search starts a
 * little behind it. The light itself never goes back. */
CPU_NOINLINE void fly_straight(const GeometryModel *geometry, Flight *flight, vmask lanes) {
    lanes = except(lanes, either(flight->is_gone, flight->probe.is_in_tissue));
    if (!any(lanes)) return;
    MeshEntry entry =
        first_entry(geometry, lanes, flight->probe.point, flight->ray.direction, vf(-geometry->rounding));
    entry.point = select_vector(less(entry.distance, vf(0)), flight->probe.point, entry.point);
    entry.distance = maximum(entry.distance, vf(0));
    fly_to_entry(geometry, flight, lanes, &entry);
}

/* A ray from a source that lies beyond a side of the bounding box has come in by that side, even if it starts
 * past it. Returns the distance from which on it may enter. */
INLINE vfloat earliest_entry(const MeshModel *mesh, const SourceSite *site, Vector from, Vector direction) {
    vfloat least = vf(0);
    EACH_AXIS(axis) {
        const vfloat cosine = component(direction, axis),
                     side = flip_sign(vf(-mesh->half_size[axis]), bits_of(cosine));
        const vmask comes_in =
            either(both(all_lanes_if(site->beyond & LOW_SIDE(axis)), less(vf(0), cosine)),
                   both(all_lanes_if(site->beyond & HIGH_SIDE(axis)), less(cosine, vf(0))));
        least = minimum(masked(comes_in, (side - component(from, axis)) / cosine), least);
    }
    return least - mesh->rounding;
}

/* The element that a ray starts in and heads into, unless it heads out through a face that it lies on. */
NOINLINE uint32_t starting_element(const MeshModel *mesh, Triple from, Triple direction) {
    const uint32_t element = find_element(mesh, moved(from, direction.at, mesh->rounding), -mesh->least_hop);
    for (uint32_t side = 0; side < 4 && element != NO_ELEMENT; side++) {
        const uint32_t face = 4 * element + side;
        if (GEOMETRY_ARRAY(mesh, uint32_t, beyond)[face] >= BEYOND_OUTSIDE &&
            depth_below(mesh, face, from.at) < mesh->least_hop &&
            dot_of(face_plane(mesh, face), direction.at) > LEAST_APPROACH)
            return NO_ELEMENT;
    }
    return element;
}

INLINE Flight flight_from_source(const GeometryModel *geometry, const SourceSite *site, vmask lanes,
                                 Ray ray) {
    const Probe probe = {add_scaled(ray.position, vector_of(geometry->center), vf(-1)), vu(0), no_lanes()};
    Flight flight = {ray, vf(0), {vf(0), vf(0), vf(0)}, except(all_lanes(), lanes), probe};
    const MeshEntry entry = first_entry(geometry, lanes, probe.point, ray.direction,
                                        earliest_entry(geometry, site, probe.point, ray.direction));
    vmask inside = no_lanes();
    EACH_LANE(lane, both(lanes, less(vf(geometry->rounding), entry.distance))) {
        const uint32_t element =
            starting_element(geometry, triple_of(&probe.point, lane), triple_of(&ray.direction, lane));
        if (element == NO_ELEMENT) continue;
        flight.probe.cell = select_uint(only_lane(lane), vu(element), flight.probe.cell);
        inside = either(inside, only_lane(lane));
    }
    fly_to_entry(geometry, &flight, except(lanes, inside), &entry);
    for (uint32_t i = 0; i < BACK_UP_TRIES && site->back_up > 0 && any(inside); i++) {
        const MeshEntry behind =
            first_entry(geometry, inside, probe.point, ray.direction, vf(-BACK_UP_DISTANCE(site, i)));
        const vmask has_entered = both(inside, less(behind.distance, vf(0)));
        fly_to_entry(geometry, &flight, has_entered, &behind);
        inside = except(inside, has_entered);
    }
    flight.probe.is_in_tissue = either(flight.probe.is_in_tissue, inside);
    return flight;
}

INLINE Flight flight_from_surface(const GeometryModel *geometry, const Location *at, Ray ray, Vector normal) {
    return (Flight){ray,
                    vf(0),
                    normal,
                    equal(beyond_face(geometry, at), vu(BEYOND_BOX)),
                    {at->position, at->cell, no_lanes()}};
}

INLINE Vector flight_point(const GeometryModel *geometry, const Flight *flight) {
    return add_scaled(flight->probe.point, vector_of(geometry->center), vf(1));
}

INLINE Location flight_location(const GeometryModel *geometry, const Flight *flight) {
    const Probe *probe = &flight->probe;
    return (Location){probe->point, element_region(geometry, probe->cell), probe->cell, {vu(0)}};
}

INLINE vmask turn_at_walls(const GeometryModel *geometry, Flight *flight, vmask lanes) {
    (void)geometry, (void)flight, (void)lanes;
    return no_lanes();
}

INLINE void reflect_flight(const GeometryModel *geometry, Flight *flight, vmask lanes) {
    restart_ray(flight, lanes, flight_point(geometry, flight));
    mirror_flight(flight, lanes);
    flight->probe.is_in_tissue = except(flight->probe.is_in_tissue, lanes);
}

#endif
