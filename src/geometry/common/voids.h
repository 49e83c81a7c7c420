/* The rest of interface.h for a geometry with voids: holes, gaps and the air around a body, through which
 * light flies straight and may come to tissue again. The geometry first defines the type Probe, which locates
 * such light. */
#ifndef TURBID_GEOMETRY_COMMON_VOIDS_H
#define TURBID_GEOMETRY_COMMON_VOIDS_H

#include "geometry/common/interface.h"

typedef struct {
    Ray ray;         /* from where it last turned */
    vfloat distance; /* flown since then */
    Vector normal;   /* of the last face that it crossed, the way it went; zero before the first */
    vmask is_gone;   /* out of the geometry, or past all tissue */
    Probe probe;
} Flight;

/* The optical path so far. */
INLINE vfloat flight_path(const Flight *flight) {
    return mul_add(flight->distance, flight->ray.n, flight->ray.path);
}

/* Starts the ray afresh from where the light is, which `position` gives from the anchor. */
INLINE void restart_ray(Flight *flight, vmask lanes, Vector position) {
    flight->ray.position = select_vector(lanes, position, flight->ray.position);
    flight->ray.path = select_float(lanes, flight_path(flight), flight->ray.path);
    flight->distance = select_float(lanes, vf(0), flight->distance);
}

/* Reflects the direction at the face, whose normal turns round with it. */
INLINE void mirror_flight(Flight *flight, vmask lanes) {
    const Vector direction = flight->ray.direction, normal = flight->normal;
    const Vector mirrored = renormalised(add_scaled(direction, normal, dot(direction, normal) * -2.0f));
    flight->ray.direction = select_vector(lanes, mirrored, direction);
    flight->normal = select_vector(lanes, scaled(normal, vf(-1)), normal);
}

INLINE Flight flight_from_source(const GeometryModel *geometry, const SourceSite *site, vmask lanes, Ray ray);
/* For light at `at` that has just passed a surface, whose outward normal is given. */
INLINE Flight flight_from_surface(const GeometryModel *geometry, const Location *at, Ray ray, Vector normal);
/* Flies on until it is in tissue or gone. */
CPU_NOINLINE void fly_straight(const GeometryModel *geometry, Flight *flight, vmask lanes);
/* Where it is, from the anchor. */
INLINE Vector flight_point(const GeometryModel *geometry, const Flight *flight);
/* The same as a location, once it is in tissue. */
INLINE Location flight_location(const GeometryModel *geometry, const Flight *flight);
/* Starts a new ray in the lanes that a mirror or a periodic wall keeps in the geometry, and returns those. */
INLINE vmask turn_at_walls(const GeometryModel *geometry, Flight *flight, vmask lanes);
/* Starts a new ray that is reflected by the tissue it has come to. */
INLINE void reflect_flight(const GeometryModel *geometry, Flight *flight, vmask lanes);

INLINE Arrival locate(const GeometryModel *geometry, const SourceSite *site, vmask lanes, Vector position,
                      Vector direction) {
    Flight flight = flight_from_source(geometry, site, lanes, (Ray){position, direction, vf(0), vf(1)});
    fly_straight(geometry, &flight, lanes);
    const vmask enters = except(less(vf(0), dot(flight.normal, flight.normal)), flight.is_gone);
    return (Arrival){either(enters, flight.is_gone),
                     enters,
                     vu(0),
                     flight.distance,
                     flight_point(geometry, &flight),
                     flight.normal,
                     flight_location(geometry, &flight)};
}

#endif
