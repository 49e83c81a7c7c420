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

#endif
