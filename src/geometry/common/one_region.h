/* The part of interface.h that is the same in all geometries of one region. Their positions count from the
 * anchor, and they remember nothing. Such a geometry includes this file in place of that one. */
#ifndef TURBID_GEOMETRY_COMMON_ONE_REGION_H
#define TURBID_GEOMETRY_COMMON_ONE_REGION_H

#include "lanes/lanes.h"

typedef bool Tracker, Face; /* unused */

#include "geometry/common/interface.h"

INLINE void update_tracker(const GeometryModel *geometry, Location *at) { (void)geometry, (void)at; }

INLINE Vector from_anchor(const GeometryModel *geometry, const Location *at, Vector point) {
    (void)geometry, (void)at;
    return point;
}

INLINE vmask pass_boundary(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction,
                           const Boundary *boundary) {
    (void)geometry, (void)at, (void)lanes, (void)direction;
    return boundary->is_met;
}

INLINE Vector surface_point(const GeometryModel *geometry, const Location *at, const Surface *surface,
                            Vector direction) {
    (void)geometry, (void)surface, (void)direction;
    return at->position;
}

INLINE void leave_surface(const GeometryModel *geometry, Location *at, const Surface *surface,
                          Vector direction, vmask reflects, vmask enters) {
    (void)geometry, (void)at, (void)surface, (void)direction, (void)reflects, (void)enters;
}

#endif
