/* Averages a detector over turns about the beam, which runs along z through the anchor. In a symmetric scene
 * light is as likely to leave at any azimuth as at its own. So it is turned to a random azimuth within the
 * arc that holds the detector, is tested there, and counts with the arc's share of the circle. */
#ifndef TURBID_TRANSPORT_TURNS_H
#define TURBID_TRANSPORT_TURNS_H

#include "transport/light.h"

INLINE bool is_turned(const DetectorModel *detector) {
    return GEOMETRY_IS_STACK && detector->turned_radius > 0;
}

/* The part of a point's circle about the beam that lies within a radius R of a detector's centre. With the
 * point at r and the centre at d from the beam, its half angle a has tan^2(a / 2) = near / far. */
typedef struct {
    Vector point;
    vfloat near, far; /* R^2 - (r - d)^2, and (r + d)^2 - R^2 */
} Arc;

INLINE vfloat length_across(Vector a) { return square_root(mul_add(a.x, a.x, a.y * a.y)); }

INLINE Arc arc_within(const DetectorModel *detector, Vector point, vfloat radius) {
    const vfloat r = length_across(point), d = length_across(vector_of(detector->position));
    return (Arc){point, (radius - (r - d)) * (radius + (r - d)), (r + d - radius) * (r + d + radius)};
}

/* For the point where a ray's line is level with the detector's centre. A tilted detector may meet the ray
 * above or below that, and so to one side. */
INLINE Arc arc_in_flight(const DetectorModel *detector, const Ray *ray) {
    const Vector level = add_scaled(ray->position, ray->direction,
                                    (detector->position[2] - ray->position.z) / ray->direction.z);
    const vfloat slope = length_across(ray->direction) / absolute(ray->direction.z);
    return arc_within(detector, level, linear(slope, detector->turned_radius, detector->turned_height));
}

/* The lanes that some turn may bring to the detector. A level ray has NaNs, and stays among them. */
INLINE vmask comes_near(vmask lanes, Arc arc) { return except(lanes, at_most(arc.near, vf(0))); }

/* Uniform from 0 to 1. It is a hash (MurmurHash3's last step), so it takes no number from the stream and
 * does not follow the dither. */
INLINE vfloat uniform_of(const Light *light) {
    vuint bits = bits_of(light->dither) + light->number * UINT32_C(0x9e3779b9);
    bits = (bits ^ bits >> 16) * UINT32_C(0x85ebca6b);
    bits = (bits ^ bits >> 13) * UINT32_C(0xc2b2ae35);
    return uniform(bits ^ bits >> 16);
}

INLINE Vector turned(Vector a, Phasor by) {
    return (Vector){mul_add(a.x, by.cosine, -a.y * by.sine), mul_add(a.x, by.sine, a.y * by.cosine), a.z};
}

INLINE Ray turned_ray(Ray ray, Phasor by) {
    return (Ray){turned(ray.position, by), turned(ray.direction, by), ray.path, ray.n};
}

/* Draws a turn that takes the arc's point into the arc, and gives the light the arc's share of its weight. An
 * arc of more than half the circle is widened to all of it. */
INLINE Phasor draw_turn(const DetectorModel *detector, Arc arc, Light *light) {
    const vmask is_short = both(less(vf(0), arc.near), less(arc.near, arc.far));
    const vfloat share =
        select_float(is_short, arc_tangent(square_root(arc.near / arc.far)) * 0.636619772f, vf(1));
    light->weight = light->weight * share;
    const Phasor back = {arc.point.x, -arc.point.y};
    const Vector along_x = {vf(1), vf(0), vf(0)};
    const Vector to_center = select_vector(is_short, turned(vector_of(detector->position), back), along_x);
    const Vector by = turned(to_center, phasor((uniform_of(light) - 0.5f) * share));
    const vfloat length = length_across(by);
    return (Phasor){by.x / length, by.y / length};
}

#endif
