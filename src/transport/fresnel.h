/* Unpolarised light at a smooth surface. `normal` is a unit vector that points the way the light goes. */
#ifndef TURBID_TRANSPORT_FRESNEL_H
#define TURBID_TRANSPORT_FRESNEL_H

#include "lanes/math.h"

typedef struct {
    vfloat reflectance;
    vfloat cosine; /* of the refracted ray with the normal */
} Fresnel;

/* `ratio` is the index on this side over the index beyond; `cosine` is above 0. */
INLINE Fresnel fresnel(vfloat ratio, vfloat cosine) {
    /* This form gives back `cosine` where the indices match, even at grazing angles. */
    const vfloat scaled_cosine = ratio * cosine;
    const vfloat square = mul_add(scaled_cosine, scaled_cosine, mul_add(-ratio, ratio, vf(1)));
    const vfloat beyond = root(maximum(square, vf(0))), scaled_beyond = ratio * beyond;
    const vfloat s = (scaled_cosine - beyond) / (scaled_cosine + beyond);
    const vfloat p = (cosine - scaled_beyond) / (cosine + scaled_beyond);
    return (Fresnel){mul_add(s, s, p * p) * 0.5f, beyond};
}

INLINE Vector reflected(Vector direction, Vector normal, vfloat cosine) {
    return renormalised(moved(direction, normal, cosine * -2.0f));
}

INLINE Vector refracted(Vector direction, Vector normal, vfloat ratio, vfloat cosine, Fresnel surface) {
    return renormalised(moved(scaled(moved(direction, normal, -cosine), ratio), normal, surface.cosine));
}

#endif
