/* Phase functions: the cosine of a deflection, from one chance. */
#ifndef TURBID_TRANSPORT_PHASE_H
#define TURBID_TRANSPORT_PHASE_H

#include "transport/packet.h"
#include "transport/spin.h"

INLINE const float *knot_column(const Model *model, KnotColumn column) {
    return MODEL_ARRAY(model, float, knots) + (size_t)column * model->knot_count;
}

INLINE vfloat of_knot(const Model *model, KnotColumn column, vuint knot) {
    return from_bits(gather(knot_column(model, column), knot));
}

/* Inverts the table's integral, which is a parabola between two knots. Positive floats sort as their bits do.
 */
INLINE vfloat tabulated(const Model *model, vuint first, vuint last, vfloat chance) {
    const vuint knot = first_above(knot_column(model, KNOT_SHARE), first + 1, last, bits_of(chance));
    const vfloat before = of_knot(model, KNOT_SHARE, knot - 1), lean = of_knot(model, KNOT_LEAN, knot);
    const vfloat share = (chance - before) / (of_knot(model, KNOT_SHARE, knot) - before);
    const vfloat way = share / (lean + root(maximum(mul_add(line(lean, 1, -2), share, lean * lean), vf(0))));
    const vfloat from = of_knot(model, KNOT_COSINE, knot - 1);
    return mul_add(minimum(maximum(way, vf(0)), vf(1)), of_knot(model, KNOT_COSINE, knot) - from, from);
}

/* The chance picks a term, and is then stretched back over 0 to 1; with a single term it keeps its bits. */
RARE vfloat rich_deflection(const Model *model, vuint region, vfloat g, vfloat chance) {
    const vfloat weight2 = of_region(model, REGION_WEIGHT2, region);
    const vmask is_second = less(chance, weight2);
    const vfloat stretched =
        pick(is_second, chance, chance - weight2) / pick(is_second, weight2, 1.0f - weight2);
    const vfloat cosine = henyey_greenstein(pick(is_second, of_region(model, REGION_G2, region), g),
                                            minimum(maximum(stretched, vf(0x1p-24f)), vf(1 - 0x1p-24f)));
    const vuint last = truncated(of_region(model, REGION_LAST_KNOT, region));
    const vmask has_table = below(vu(0), last);
    if (!any(has_table)) return cosine;
    const vuint first = truncated(of_region(model, REGION_FIRST_KNOT, region));
    return pick(has_table, tabulated(model, first, pick_bits(has_table, last, vu(1)), chance), cosine);
}

INLINE vfloat deflection(const Model *model, Features features, const Packet *packet, vfloat g,
                         vfloat chance) {
    if (features.level != LEVEL_RICH || !model->has_phases) return henyey_greenstein(g, chance);
    return rich_deflection(model, has_regions(features) ? packet->region : vu(1), g, chance);
}

INLINE Vector scattered(const Model *model, Features features, Vector direction, Vector turn) {
    if (features.level != LEVEL_RICH || model->scattering_plane == PLANE_NONE) return turned(direction, turn);
    return turned_in_plane(direction, turn, (uint32_t)model->scattering_plane - PLANE_YZ);
}

#endif
