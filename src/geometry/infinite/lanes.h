/* An infinite medium: every ray starts in it, and none meets a boundary. */
#ifndef TURBID_GEOMETRY_INFINITE_LANES_H
#define TURBID_GEOMETRY_INFINITE_LANES_H

#include "geometry/infinite/model.h"

#define GEOMETRY_IS_INFINITE 1
typedef struct infinite_model GeometryModel;

#include "geometry/common/one_region.h"

INLINE Arrival locate(const GeometryModel *geometry, const SourceSite *site, vmask lanes, Vector position,
                      Vector direction) {
    (void)geometry, (void)site, (void)lanes;
    const Location location = {position, vu(1), vu(0), false};
    return (Arrival){no_lanes(), no_lanes(), vu(0), vf(0), position, direction, location};
}

INLINE Boundary distance_to_boundary(const GeometryModel *geometry, const Location *at, vmask lanes,
                                     Vector direction, vfloat length) {
    (void)lanes, (void)geometry, (void)at, (void)direction;
    return (Boundary){length, no_lanes(), false};
}

INLINE Surface surface_at(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction) {
    (void)geometry, (void)at, (void)lanes;
    return (Surface){vu(0), vu(0), direction, no_lanes(), no_lanes(), no_lanes(), true};
}

#endif
