/* Samples the cosine of a deflection from a table or from two Henyey-Greenstein terms. xi is uniform from 0
 * to 1. */
#ifndef TURBID_TRANSPORT_PHASE_H
#define TURBID_TRANSPORT_PHASE_H

#include "transport/regions.h"
#include "transport/spin.h"

INLINE const float *knot_column(const Model *model, KnotColumn column) {
    return MODEL_ARRAY(model, float, knots) + (size_t)column * model->knot_count;
}

INLINE vfloat knot_value(const Model *model, KnotColumn column, vuint knot) {
    return from_bits(gather(knot_column(model, column), knot));
}

/* At a fraction t of the way to this knot from the one before. */
typedef struct {
    vuint knot;
    vfloat t, skew;
} TablePlace;

/* Solves CDF(cosine) = xi. The phase function is linear between two knots, so there the CDF is a parabola:
 * share = 2 skew t + (1 - 2 skew) t^2, with t from 0 to 1. The search uses that positive floats sort as their
 * bits do. */
INLINE TablePlace place_in_table(const Model *model, vuint first, vuint last, vfloat xi) {
    const vuint knot = upper_bound(knot_column(model, KNOT_CDF), first + 1, last, bits_of(xi));
    const vfloat before = knot_value(model, KNOT_CDF, knot - 1), skew = knot_value(model, KNOT_SKEW, knot);
    const vfloat share = (xi - before) / (knot_value(model, KNOT_CDF, knot) - before);
    const vfloat t =
        share / (skew + square_root(maximum(mul_add(linear(skew, 1, -2), share, skew * skew), vf(0))));
    return (TablePlace){knot, minimum(maximum(t, vf(0)), vf(1)), skew};
}

INLINE vfloat cosine_at(const Model *model, TablePlace place) {
    const vfloat from = knot_value(model, KNOT_COSINE, place.knot - 1);
    return mul_add(place.t, knot_value(model, KNOT_COSINE, place.knot) - from, from);
}

/* xi selects a term, and is then stretched back over 0 to 1. With a single term it keeps its bits. */
INLINE vfloat two_terms(const Model *model, vuint region, vfloat g, vfloat xi) {
    const vfloat weight2 = region_value(model, REGION_WEIGHT2, region);
    const vmask is_second = less(xi, weight2);
    const vfloat stretched =
        select_float(is_second, xi, xi - weight2) / select_float(is_second, weight2, 1.0f - weight2);
    return henyey_greenstein(select_float(is_second, region_value(model, REGION_G2, region), g),
                             minimum(maximum(stretched, vf(0x1p-24f)), vf(1 - 0x1p-24f)));
}

CPU_NOINLINE vfloat mixed_deflection(const Model *model, vuint region, vfloat g, vfloat xi) {
    const vfloat cosine = two_terms(model, region, g, xi);
    const vuint last = truncated(region_value(model, REGION_LAST_KNOT, region));
    const vmask has_table = less_uint(vu(0), last);
    if (!any(has_table)) return cosine;
    const vuint first = truncated(region_value(model, REGION_FIRST_KNOT, region));
    const TablePlace place = place_in_table(model, first, select_uint(has_table, last, vu(1)), xi);
    return select_float(has_table, cosine_at(model, place), cosine);
}

/* Henyey and Greenstein's phase function, per unit of the cosine. */
INLINE vfloat henyey_greenstein_density(vfloat g, vfloat cosine) {
    const vfloat short_of_one = 1.0f - absolute(g),
                 off_peak = maximum(1.0f - flip_sign(cosine, bits_of(g)), vf(0));
    const vfloat base = mul_add(short_of_one, short_of_one, (absolute(g) + absolute(g)) * off_peak);
    return mul_add(-g, g, vf(1)) * 0.5f / (base * square_root(base));
}

/* The same of a table, whose cosines may rise or fall. */
INLINE vfloat tabulated_density(const Model *model, vuint first, vuint last, vfloat cosine) {
    const vuint sign = bits_of(knot_value(model, KNOT_COSINE, last));
    vuint low = first + 1, high = last;
    while (any(less_uint(low, high))) {
        const vuint middle = (low + high) >> 1;
        const vmask is_later =
            both(less_uint(low, high),
                 less(flip_sign(knot_value(model, KNOT_COSINE, middle) - cosine, sign), vf(0)));
        low = select_uint(is_later, middle + 1, low);
        high = select_uint(is_later, high, middle);
    }
    const vfloat from = knot_value(model, KNOT_COSINE, low - 1),
                 width = knot_value(model, KNOT_COSINE, low) - from;
    const vfloat skew = knot_value(model, KNOT_SKEW, low),
                 t = minimum(maximum((cosine - from) / width, vf(0)), vf(1));
    const vfloat share = knot_value(model, KNOT_CDF, low) - knot_value(model, KNOT_CDF, low - 1);
    return masked(less(vf(0), absolute(width)),
                  (share + share) * mul_add(linear(skew, 1, -2), t, skew) / absolute(width));
}

/* The density of the cosines that henyey_greenstein and mixed_deflection sample. */
NOINLINE vfloat phase_density(const Model *model, vuint region, vfloat g, vfloat cosine) {
    const vfloat first_term = henyey_greenstein_density(g, cosine);
    if (!(model->features & FEATURE_MIXED_PHASES)) return first_term;
    const vfloat second_term = henyey_greenstein_density(region_value(model, REGION_G2, region), cosine);
    const vfloat density =
        mul_add(second_term - first_term, region_value(model, REGION_WEIGHT2, region), first_term);
    const vuint last = truncated(region_value(model, REGION_LAST_KNOT, region));
    const vmask has_table = less_uint(vu(0), last);
    if (!any(has_table)) return density;
    const vuint first = truncated(region_value(model, REGION_FIRST_KNOT, region));
    return select_float(
        has_table, tabulated_density(model, first, select_uint(has_table, last, vu(1)), cosine), density);
}

#endif
