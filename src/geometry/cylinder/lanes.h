/* The surface of a cylinder that is endless along z. */
#ifndef TURBID_GEOMETRY_CYLINDER_LANES_H
#define TURBID_GEOMETRY_CYLINDER_LANES_H

#include "lanes/math.h"
#include "transport/model.h"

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
    return scaled(radial, 1.0f / root(dot(radial, radial)));
}

/* From a point inside. May be NaN or negative for one that rounding has put just outside. */
INLINE vfloat cylinder_exit_distance(const CylinderModel *cylinder, Vector from, Vector direction) {
    const vfloat excess = cylinder_excess(cylinder, from),
                 outward = dot(from_axis(cylinder, from), direction);
    const vfloat across = mul_add(direction.x, direction.x, direction.y * direction.y);
    const vfloat sum = absolute(outward) + root(maximum(mul_add(-across, excess, outward * outward), vf(0)));
    const vmask is_leaving = less(vf(0), outward);
    return pick(is_leaving, -excess, sum) / pick(is_leaving, sum, across);
}

/* From a point on or outside the surface. Negative for a ray that misses. */
INLINE vfloat cylinder_entry_distance(const CylinderModel *cylinder, Vector from, Vector direction) {
    const Vector radial = from_axis(cylinder, from);
    const vfloat inward = -dot(radial, direction),
                 moment = mul_add(radial.x, direction.y, -radial.y * direction.x);
    const vfloat across = mul_add(direction.x, direction.x, direction.y * direction.y);
    const vfloat discriminant = mul_add(-moment, moment, across * (cylinder->radius * cylinder->radius));
    const vfloat distance = cylinder_excess(cylinder, from) / (inward + root(maximum(discriminant, vf(0))));
    return pick(both(less(vf(0), inward), less(vf(0), discriminant)), distance, vf(-1));
}

#endif
