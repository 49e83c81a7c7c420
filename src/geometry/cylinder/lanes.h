/* A cylinder that is endless along z. See common/interface.h. */
#ifndef TURBID_GEOMETRY_CYLINDER_LANES_H
#define TURBID_GEOMETRY_CYLINDER_LANES_H

#include "geometry/cylinder/model.h"

#define GEOMETRY_HAS_COSTLY_DISTANCE 1
typedef CylinderModel GeometryModel;

#include "geometry/common/one_region.h"

/* The squared distance from the axis less the squared radius, in a form that is exact near the anchor. */
INLINE vfloat cylinder_excess(const CylinderModel *cylinder, Vector point) {
    const vfloat x = point.x + 2 * cylinder->anchor[0], y = point.y + 2 * cylinder->anchor[1];
    return mul_add(point.x, x, mul_add(point.y, y, vf(cylinder->anchor_excess)));
}

INLINE Vector from_axis(const CylinderModel *cylinder, Vector point) {
    return (Vector){point.x + cylinder->anchor[0], point.y + cylinder->anchor[1], vf(0)};
}

INLINE Vector cylinder_normal(const CylinderModel *cylinder, Vector point) {
    const Vector radial = from_axis(cylinder, point);
    return scaled(radial, 1.0f / square_root(dot(radial, radial)));
}

/* The positive root t of across t^2 + 2 outward t + excess = 0, in the form that does not cancel. It may be
 * NaN or negative for a point that rounding has put just outside. */
INLINE vfloat cylinder_exit_distance(const CylinderModel *cylinder, Vector from, Vector direction) {
    const vfloat excess = cylinder_excess(cylinder, from),
                 outward = dot(from_axis(cylinder, from), direction);
    const vfloat across = mul_add(direction.x, direction.x, direction.y * direction.y);
    const vfloat sum =
        absolute(outward) + square_root(maximum(mul_add(-across, excess, outward * outward), vf(0)));
    const vmask is_leaving = less(vf(0), outward);
    return select_float(is_leaving, -excess, sum) / select_float(is_leaving, sum, across);
}

/* From a point on or outside the surface. It is negative for a ray that misses. */
INLINE vfloat cylinder_entry_distance(const CylinderModel *cylinder, Vector from, Vector direction) {
    const Vector radial = from_axis(cylinder, from);
    const vfloat inward = -dot(radial, direction),
                 moment = mul_add(radial.x, direction.y, -radial.y * direction.x);
    const vfloat across = mul_add(direction.x, direction.x, direction.y * direction.y);
    const vfloat discriminant = mul_add(-moment, moment, across * (cylinder->radius * cylinder->radius));
    const vfloat distance =
        cylinder_excess(cylinder, from) / (inward + square_root(maximum(discriminant, vf(0))));
    return select_float(both(less(vf(0), inward), less(vf(0), discriminant)), distance, vf(-1));
}

INLINE Arrival locate(const GeometryModel *geometry, const SourceSite *site, vmask lanes, Vector position,
                      Vector direction) {
    (void)site, (void)lanes;
    const vmask is_outside = at_most(vf(0), cylinder_excess(geometry, position));
    const vfloat distance = cylinder_entry_distance(geometry, position, direction);
    const vmask enters = both(is_outside, at_most(vf(0), distance));
    const Vector point = add_scaled(position, direction, masked(enters, distance));
    const Vector inward = scaled(cylinder_normal(geometry, point), vf(-1));
    const Location location = {point, vu(1), vu(0), false};
    return (Arrival){is_outside, enters, vu(0), distance, point, inward, location};
}

INLINE Boundary distance_to_boundary(const GeometryModel *geometry, const Location *at, vmask lanes,
                                     Vector direction, vfloat length) {
    (void)lanes;
    const vmask ends_outside =
        less(vf(0), cylinder_excess(geometry, add_scaled(at->position, direction, length)));
    const vfloat distance = maximum(cylinder_exit_distance(geometry, at->position, direction), vf(0));
    return (Boundary){select_float(ends_outside, minimum(distance, length), length), ends_outside, false};
}

INLINE Surface surface_at(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction) {
    /* Rounding can leave a packet that is heading inwards just outside; it goes on. */
    const vmask heads_out = both(lanes, less(vf(0), dot(from_axis(geometry, at->position), direction)));
    return (Surface){vu(0),
                     vu(0),
                     cylinder_normal(geometry, at->position),
                     heads_out,
                     all_lanes(),
                     no_lanes(),
                     geometry->is_matched};
}

#endif
