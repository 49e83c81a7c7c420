/* The traits and types of a mesh, and light in flight outside it. See common/voids.h. */
#ifndef TURBID_GEOMETRY_MESH_FLIGHT_H
#define TURBID_GEOMETRY_MESH_FLIGHT_H

#include "geometry/mesh/search.h"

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

INLINE void arrive_in(Flight *flight, vmask lanes, uint32_t element) {
    flight->probe.cell = select_uint(lanes, vu(element), flight->probe.cell);
    flight->probe.is_in_tissue = either(flight->probe.is_in_tissue, lanes);
}

/* Ends the flight of one lane at the entry, or for good if there is none. */
INLINE void fly_to_entry(const MeshModel *mesh, Flight *flight, uint32_t lane, MeshEntry entry) {
    const vmask own = only_lane(lane);
    if (!(entry.distance < INFINITY)) {
        flight->is_gone = either(flight->is_gone, own);
        return;
    }
    arrive_in(flight, own, entry.face / 4);
    flight->distance = select_float(own, flight->distance + entry.distance, flight->distance);
    flight->probe.point = select_vector(own, vector_of(entry.point.at), flight->probe.point);
    flight->normal =
        select_vector(own, scaled(vector_of(face_plane(mesh, entry.face)), vf(-1)), flight->normal);
}

/* Rounding may have put light that left near a hollow edge just past the next face, so the search starts a
 * little behind it. The light itself never goes back. */
CPU_NOINLINE void fly_straight(const GeometryModel *geometry, Flight *flight, vmask lanes) {
    EACH_LANE(lane, except(lanes, either(flight->is_gone, flight->probe.is_in_tissue))) {
        const Triple from = triple_of(&flight->probe.point, lane);
        MeshEntry entry =
            first_entry(geometry, from, triple_of(&flight->ray.direction, lane), -geometry->rounding);
        if (entry.distance < 0) entry = (MeshEntry){0, from, entry.face};
        fly_to_entry(geometry, flight, lane, entry);
    }
}

/* A ray from a source that lies beyond a side of the bounding box has come in by that side, even if it starts
 * past it. Returns the distance from which on it may enter. */
INLINE float earliest_entry(const MeshModel *mesh, const SourceSite *site, Triple from, Triple direction) {
    float least = 0;
    EACH_AXIS(axis) {
        const float cosine = direction.at[axis];
        if (cosine == 0 || !(site->beyond & (cosine > 0 ? LOW_SIDE(axis) : HIGH_SIDE(axis)))) continue;
        const float side = cosine > 0 ? -mesh->half_size[axis] : mesh->half_size[axis];
        const float distance = (side - from.at[axis]) / cosine;
        least = distance < least ? distance : least;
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
    EACH_LANE(lane, lanes) {
        const Triple from = triple_of(&probe.point, lane), direction = triple_of(&ray.direction, lane);
        MeshEntry entry =
            first_entry(geometry, from, direction, earliest_entry(geometry, site, from, direction));
        uint32_t element =
            entry.distance <= geometry->rounding ? NO_ELEMENT : starting_element(geometry, from, direction);
        for (uint32_t i = 0; i < BACK_UP_TRIES && site->back_up > 0 && element != NO_ELEMENT; i++) {
            entry = first_entry(geometry, from, direction, -BACK_UP_DISTANCE(site, i));
            if (entry.distance < 0) element = NO_ELEMENT;
        }
        if (element == NO_ELEMENT)
            fly_to_entry(geometry, &flight, lane, entry);
        else
            arrive_in(&flight, only_lane(lane), element);
    }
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
