/* The polarisation of a packet, and how surfaces change it. docs/polarisation.md has the conventions. */
#ifndef TURBID_TRANSPORT_POLARISATION_H
#define TURBID_TRANSPORT_POLARISATION_H

#include "transport/fresnel.h"
#include "transport/model.h"

/* The Stokes vector over its I, which is the packet's weight. Q = 1 is along `axis`, a unit vector across the
 * light's direction. The second axis is the direction times that. */
typedef struct {
    Vector axis;
    vfloat q, u, v;
} Polarisation;

INLINE bool is_polarised(const Model *model) {
    return __builtin_expect((model->features & FEATURE_POLARISATION) != 0, 0);
}

INLINE Vector cross(Vector a, Vector b) {
    return (Vector){mul_add(a.y, b.z, -(a.z * b.y)), mul_add(a.z, b.x, -(a.x * b.z)),
                    mul_add(a.x, b.y, -(a.y * b.x))};
}

/* `width` is a unit vector across `pole`. It is carried along by the shortest turn that takes the pole, or
 * its opposite, to the direction. */
INLINE Vector carried_axis(Vector direction, Vector pole, Vector width) {
    const vfloat cosine = dot(direction, pole);
    const Vector sum = add_scaled(direction, pole, flip_sign(vf(1), bits_of(cosine)));
    return add_scaled(width, sum, -dot(direction, width) / (absolute(cosine) + 1.0f));
}

INLINE Polarisation unpolarised(Vector direction) {
    const Vector x = {vf(1), vf(0), vf(0)}, z = {vf(0), vf(0), vf(1)};
    return (Polarisation){carried_axis(direction, z, x), vf(0), vf(0), vf(0)};
}

INLINE Polarisation select_polarisation(vmask lanes, Polarisation yes, Polarisation no) {
    return (Polarisation){select_vector(lanes, yes.axis, no.axis), select_float(lanes, yes.q, no.q),
                          select_float(lanes, yes.u, no.u), select_float(lanes, yes.v, no.v)};
}

/* The same light, with its axis turned towards the second by that angle. */
INLINE Polarisation with_turned_axis(Polarisation light, Vector direction, Phasor by) {
    const vfloat cosine = mul_add(by.cosine, by.cosine, -(by.sine * by.sine)),
                 sine = (by.cosine + by.cosine) * by.sine;
    return (Polarisation){add_scaled(scaled(light.axis, by.cosine), cross(direction, light.axis), by.sine),
                          mul_add(light.q, cosine, light.u * sine),
                          mul_add(light.u, cosine, -(light.q * sine)), light.v};
}

/* The same light, with its axis in the plane of its direction and `other`. If those are parallel it is kept.
 */
INLINE Polarisation in_plane_with(Polarisation light, Vector direction, Vector other) {
    const vfloat a = dot(other, light.axis), b = dot(other, cross(direction, light.axis));
    const vfloat length = square_root(mul_add(a, a, b * b));
    const vmask has_plane = less(vf(0x1p-40f), length);
    const Phasor by = {select_float(has_plane, a / length, vf(1)), masked(has_plane, b / length)};
    return with_turned_axis(light, direction, by);
}

/* A Mueller matrix whose other elements are m21 = m12, m43 = -m34, and zeros. */
typedef struct {
    vfloat m11, m12, m22, m33, m34, m44;
} Mueller;

/* Keeps a parameter that dies away clear of the slow subnormal numbers. */
INLINE vfloat flushed(vfloat parameter) { return masked(less(vf(0x1p-30f), absolute(parameter)), parameter); }

/* Leaves the axis alone. Rounding never makes light more than fully polarised. */
INLINE Polarisation after_matrix(Polarisation light, Mueller m) {
    const Vector parts = {mul_add(m.m22, light.q, m.m12), mul_add(m.m33, light.u, m.m34 * light.v),
                          mul_add(m.m44, light.v, -(m.m34 * light.u))};
    const vfloat intensity = maximum(mul_add(m.m12, light.q, m.m11), vf(0x1p-40f));
    const vfloat scale = 1.0f / maximum(intensity, square_root(dot(parts, parts)));
    return (Polarisation){light.axis, flushed(parts.x * scale), flushed(parts.y * scale),
                          flushed(parts.z * scale)};
}

/* For an axis in the plane of incidence; the arguments are those of `fresnel`. In total reflection the
 * refracted cosine is i k, and the s wave lags the p wave by twice the angle of
 * w = ratio (cosine^2 + k^2) + i k cosine (ratio^2 - 1). */
INLINE Mueller reflection_matrix(vfloat ratio, vfloat cosine) {
    const Amplitudes r = fresnel_amplitudes(ratio, cosine);
    const vfloat mean = mul_add(r.s, r.s, r.p * r.p) * 0.5f, k_square = maximum(-r.square, vf(0));
    const vfloat real = ratio * mul_add(cosine, cosine, k_square),
                 imaginary = square_root(k_square) * cosine * mul_add(ratio, ratio, vf(-1));
    const vfloat norm = mul_add(real, real, imaginary * imaginary);
    const vmask is_total = less(vf(0), k_square);
    const vfloat m33 =
        select_float(is_total, mul_add(real, real, -(imaginary * imaginary)) / norm, r.s * r.p);
    return (Mueller){
        mean, (r.p - r.s) * (r.p + r.s) * 0.5f, mean, m33, masked(is_total, real * imaginary * -2.0f / norm),
        m33};
}

INLINE Mueller transmission_matrix(Mueller reflection) {
    const vfloat mean = 1.0f - reflection.m11, half_gap = -reflection.m12;
    const vfloat m33 = square_root(maximum((mean - half_gap) * (mean + half_gap), vf(0)));
    return (Mueller){mean, half_gap, mean, m33, vf(0), m33};
}

/* Light that meets a smooth surface: see fresnel.h. */
typedef struct {
    Vector direction, normal;
    vfloat ratio, cosine;
} Encounter;

NOINLINE vfloat polarised_reflectance(const Polarisation *light, Encounter at) {
    const Mueller m = reflection_matrix(at.ratio, at.cosine);
    const vfloat q = in_plane_with(*light, at.direction, at.normal).q;
    return minimum(maximum(mul_add(m.m12, q, m.m11), vf(0)), vf(1));
}

/* The second axis lies across the plane of incidence, and stays. */
NOINLINE void polarise_at_surface(Polarisation *light, Encounter at, vmask reflects, vmask passes) {
    const Polarisation before = in_plane_with(*light, at.direction, at.normal);
    const Mueller reflection = reflection_matrix(at.ratio, at.cosine);
    Polarisation after = select_polarisation(reflects, after_matrix(before, reflection),
                                             after_matrix(before, transmission_matrix(reflection)));
    const Vector onward =
        select_vector(reflects, reflected(at.direction, at.normal, at.cosine),
                      refracted(at.direction, at.normal, at.ratio, at.cosine, fresnel(at.ratio, at.cosine)));
    after.axis = renormalised(cross(cross(at.direction, before.axis), onward));
    const vmask bends = except(passes, equal(bits_of(at.ratio), bits_of(vf(1))));
    *light = select_polarisation(either(reflects, bends), after, *light);
}

/* A mirror wall gives the light's mirror image, as a perfect conductor does. */
INLINE void polarise_at_mirror(Polarisation *light, Vector normal, vmask lanes) {
    const Polarisation image = {add_scaled(light->axis, normal, dot(light->axis, normal) * -2.0f), light->q,
                                -light->u, -light->v};
    *light = select_polarisation(lanes, image, *light);
}

#endif
