/* The scattering of polarised light, by a medium's scattering matrix. Directions are sampled exactly, so the
 * weight does not change. */
#ifndef TURBID_TRANSPORT_POLARISED_SPIN_H
#define TURBID_TRANSPORT_POLARISED_SPIN_H

#include "transport/phase.h"
#include "transport/polarisation.h"

/* The random numbers of one scattering. */
typedef struct {
    vfloat for_deflection, for_knot, for_side; /* uniform */
    vuint for_azimuth;
} SpinSamples;

typedef struct {
    Vector direction;
    vfloat cosine; /* of the deflection */
} Scattered;

/* Over all azimuths the deflection follows S11 alone. The matrix is linear between two knots, so it is that
 * of either, with a chance of its share in S11. A medium that depolarises has the matrix after the last
 * knot's, which is zeros but for m11. */
INLINE Mueller sample_matrix(const Model *model, vuint region, vfloat g, const SpinSamples *samples,
                             vfloat *cosine) {
    const vuint last = truncated(region_value(model, REGION_LAST_KNOT, region));
    const vmask has_table = less_uint(vu(0), last);
    vuint knot = vu(model->knot_count);
    *cosine = vf(0);
    if (any(except(all_lanes(), has_table))) *cosine = two_terms(model, region, g, samples->for_deflection);
    if (any(has_table)) {
        const TablePlace place =
            place_in_table(model, truncated(region_value(model, REGION_FIRST_KNOT, region)),
                           select_uint(has_table, last, vu(1)), samples->for_deflection);
        const vfloat before = (1.0f - place.t) * place.skew, after = place.t * (1.0f - place.skew);
        const vmask is_before = less(samples->for_knot * (before + after), before);
        knot = select_uint(has_table, decrement(is_before, place.knot), knot);
        *cosine = select_float(has_table, cosine_at(model, place), *cosine);
    }
    const float *matrices = MODEL_ARRAY(model, float, matrices);
    vfloat m[4];
    gather_quad(matrices, knot, m);
    const vfloat m44 = from_bits(gather(matrices + 4 * ((size_t)model->knot_count + 1), knot));
    return (Mueller){vf(1), m[0], m[1], m[2], m[3], m44};
}

/* An azimuth has the density 1 + m12 q, with q in its plane. A quarter turn changes the sign of q. So a
 * uniform azimuth is kept with the chance (1 + m12 q) / 2, and otherwise takes that turn. */
NOINLINE Scattered scatter_polarised(const Model *model, Polarisation *light, Vector direction, vuint region,
                                     vfloat g, vmask lanes, SpinSamples samples) {
    vfloat cosine;
    const Mueller matrix = sample_matrix(model, region, g, &samples, &cosine);
    const Vector azimuth = around_z(vf(0), samples.for_azimuth);
    const Polarisation drawn = with_turned_axis(*light, direction, (Phasor){azimuth.x, azimuth.y}),
                       quarter = {cross(direction, drawn.axis), -drawn.q, -drawn.u, drawn.v};
    const vmask is_kept = less(linear(samples.for_side, -1, 2), matrix.m12 * drawn.q);
    Polarisation after = after_matrix(select_polarisation(is_kept, drawn, quarter), matrix);

    const vfloat sine = sine_from(cosine);
    const Vector onward = renormalised(add_scaled(scaled(direction, cosine), after.axis, sine));
    const Vector axis = add_scaled(scaled(after.axis, cosine), direction, -sine);
    after.axis = renormalised(add_scaled(axis, onward, -dot(axis, onward)));
    *light = select_polarisation(lanes, after, *light);
    return (Scattered){onward, cosine};
}

#endif
