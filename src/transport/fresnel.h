/* Light at a smooth surface. `normal` is a unit vector that points the way the light goes. */
#ifndef TURBID_TRANSPORT_FRESNEL_H
#define TURBID_TRANSPORT_FRESNEL_H

#include "lanes/math.h"

typedef struct {
    vfloat reflectance;
    vfloat cosine; /* of the refracted ray with the normal */
} Fresnel;

/* The least cosine of incidence, which keeps a grazing ray from dividing by zero. */
#define LEAST_COSINE 0x1p-40f

/* Fresnel's coefficients of reflection. Past the critical angle `square` is negative, and they are 1. */
typedef struct {
    vfloat s, p;
    vfloat square, beyond; /* cos^2 t and cos t */
} Amplitudes;

/* `ratio` is the index on this side over the index beyond, and `cosine` that of the angle of incidence i. By
 * Snell's law cos^2 t = 1 - ratio^2 (1 - cos^2 i). */
INLINE Amplitudes fresnel_amplitudes(vfloat ratio, vfloat cosine) {
    /* This form gives back `cosine` where the indices match, even at grazing angles. */
    const vfloat scaled_cosine = ratio * cosine;
    const vfloat square = mul_add(scaled_cosine, scaled_cosine, mul_add(-ratio, ratio, vf(1)));
    const vfloat beyond = square_root(maximum(square, vf(0))), scaled_beyond = ratio * beyond;
    return (Amplitudes){(scaled_cosine - beyond) / (scaled_cosine + beyond),
                        (cosine - scaled_beyond) / (cosine + scaled_beyond), square, beyond};
}

/* For unpolarised light. */
INLINE Fresnel fresnel(vfloat ratio, vfloat cosine) {
    const Amplitudes r = fresnel_amplitudes(ratio, cosine);
    return (Fresnel){mul_add(r.s, r.s, r.p * r.p) * 0.5f, r.beyond};
}

INLINE Vector reflected(Vector direction, Vector normal, vfloat cosine) {
    return renormalised(add_scaled(direction, normal, cosine * -2.0f));
}

INLINE Vector refracted(Vector direction, Vector normal, vfloat ratio, vfloat cosine, Fresnel surface) {
    return renormalised(
        add_scaled(scaled(add_scaled(direction, normal, -cosine), ratio), normal, surface.cosine));
}

#endif
