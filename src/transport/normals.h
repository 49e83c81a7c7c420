/* Reflection and refraction at a geometry's Surface, by its kind of normal. `cosine` is that of the angle of
 * incidence, and `ratio` is as in fresnel.h. */
#ifndef TURBID_TRANSPORT_NORMALS_H
#define TURBID_TRANSPORT_NORMALS_H

#include "transport/fresnel.h"
#include "transport/light.h"
#include "transport/spin.h"

#if GEOMETRY_HAS_AXIS_NORMALS
INLINE vfloat incident_cosine(const Surface *surface, Vector direction) {
    return absolute(select_float(surface->across[0], direction.x,
                                 select_float(surface->across[1], direction.y, direction.z)));
}

INLINE Vector reflected_at(const Surface *surface, Vector direction, vmask lanes, vfloat cosine) {
    (void)cosine;
    EACH_AXIS(axis)
    set_component(&direction, axis, both(lanes, surface->across[axis]), -component(direction, axis));
    return direction;
}

INLINE Vector refracted_at(const Surface *surface, Vector direction, vfloat ratio, vfloat cosine,
                           Fresnel fresnel) {
    (void)cosine;
    Vector beyond = scaled(direction, ratio);
    EACH_AXIS(axis)
    set_component(&beyond, axis, surface->across[axis],
                  flip_sign(fresnel.cosine, bits_of(component(direction, axis))));
    return beyond;
}

/* It points the way the light goes. */
INLINE Vector normal_at(const Surface *surface, Vector direction) {
    Vector normal = {vf(0), vf(0), vf(0)};
    EACH_AXIS(axis)
    set_component(&normal, axis, surface->across[axis],
                  flip_sign(vf(1), bits_of(component(direction, axis))));
    return normal;
}

INLINE Exit exit_at(const Surface *surface, vmask lanes, Ray ray, Fresnel fresnel, vuint region) {
    const Vector normal = normal_at(surface, ray.direction);
    Vector along_surface = ray.direction;
    EACH_AXIS(axis) set_component(&along_surface, axis, surface->across[axis], vf(0));
    return (Exit){lanes,          ray,           normal, square_root(dot(along_surface, along_surface)),
                  fresnel.cosine, surface->cell, region};
}
#else
INLINE Vector normal_at(const Surface *surface, Vector direction) {
    (void)direction;
    return surface->normal;
}

INLINE vfloat incident_cosine(const Surface *surface, Vector direction) {
    return dot(direction, surface->normal);
}

INLINE Vector reflected_at(const Surface *surface, Vector direction, vmask lanes, vfloat cosine) {
    return select_vector(lanes, reflected(direction, surface->normal, cosine), direction);
}

INLINE Vector refracted_at(const Surface *surface, Vector direction, vfloat ratio, vfloat cosine,
                           Fresnel fresnel) {
    return refracted(direction, surface->normal, ratio, cosine, fresnel);
}

INLINE Exit exit_at(const Surface *surface, vmask lanes, Ray ray, Fresnel fresnel, vuint region) {
    return (Exit){lanes,          ray,           surface->normal, sine_from(fresnel.cosine),
                  fresnel.cosine, surface->cell, region};
}
#endif

#endif
