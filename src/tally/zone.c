#include "tally/zone.h"

#include "scene/angle.h"
#include "scene/source.h"
#include "tally/histories.h"

#include <math.h>

/* Of a bin. A box that was meant to end at an edge misses it by less. */
static const double ROUNDING = 1e-9;

Zone zone_everywhere(size_t tally) {
    Zone zone = {.tally = tally, .label = ANY_LABEL};
    for (size_t kind = 0; kind < AXIS_KINDS; kind++) {
        zone.from[kind] = -INFINITY;
        zone.to[kind] = INFINITY;
    }
    return zone;
}

/* Up to a factor for each kind of axis. */
static double measure_between(AxisKind kind, double inner, double outer) {
    const double width = outer - inner;
    switch (kind) {
    case AXIS_ANGLE: return sine_of_degrees((inner + outer) / 2) * sine_of_degrees(width / 2);
    case AXIS_R: return (inner + outer) * width;
    case AXIS_RADIUS: return (inner * inner + inner * outer + outer * outer) * width;
    default: return width;
    }
}

/* The share, by measure, of a bin along one axis that lies in the box. */
static double zone_axis_share(const Tally *tally, const Zone *zone, AxisKind kind, uint64_t bin) {
    const Axis *axis = &tally->axes[kind];
    if (!axis->bins || is_frequency(kind)) return 1;
    const double low = axis_edge(axis, bin), high = axis_edge(axis, bin + 1);
    const double from = fmax(low, zone->from[kind]), to = fmin(high, zone->to[kind]);
    const double part = (to - from) / (high - low);
    if (part < ROUNDING) return 0;
    return part > 1 - ROUNDING ? 1 : measure_between(kind, from, to) / measure_between(kind, low, high);
}

static uint64_t nearest_bin(const Axis *axis, double position) {
    const double bin = (position - axis->from) / (axis->to - axis->from) * (double)axis->bins;
    return (uint64_t)fmin(fmax(bin, 0), (double)(axis->bins - 1));
}

Range zone_axis_bins(const Tally *tally, const Zone *zone, AxisKind kind) {
    const Axis *axis = &tally->axes[kind];
    if (!axis->bins || is_frequency(kind)) return (Range){0, axis->bins ? axis->bins : 1};
    Range bins = {nearest_bin(axis, zone->from[kind]), nearest_bin(axis, zone->to[kind]) + 1};
    while (bins.first < bins.end && zone_axis_share(tally, zone, kind, bins.first) == 0) bins.first++;
    while (bins.first < bins.end && zone_axis_share(tally, zone, kind, bins.end - 1) == 0) bins.end--;
    return bins.first < bins.end ? bins : (Range){0, 0};
}

double zone_overlap(const Geometry *geometry, const Tally *tally, const Zone *zone, uint64_t bin) {
    if (zone->label != ANY_LABEL) {
        const uint32_t tissue = volume_tissue(geometry->volume, bin % geometry->volume->voxels);
        if ((tissue ? geometry->tissues[tissue - 1].label : 0) != zone->label) return 0;
    }
    double share = 1;
    for (AxisKind kind = AXIS_KINDS; kind-- > 0;) {
        const uint64_t bins = tally->axes[kind].bins;
        if (!bins) continue;
        share *= zone_axis_share(tally, zone, kind, bin % bins);
        bin /= bins;
    }
    return share;
}

Estimate zone_estimate(const Scene *scene, const Layout *layout, const Sums *sums, size_t zone,
                       size_t source) {
    const size_t sources = source_results(scene);
    const bool is_weight = scene->tallies[scene->zones[zone].tally].quantity != QUANTITY_FLUENCE;
    return history_estimate(sums, layout->zones + zone * sources + source, layout->squares, sources,
                            layout->zone_quanta[zone] * (double)sources,
                            layout->has_signs && is_weight ? layout->zone_quanta[zone] : 0);
}

const char *zone_units(const Scene *scene, size_t zone) {
    const bool is_length = scene->tallies[scene->zones[zone].tally].quantity == QUANTITY_FLUENCE;
    return is_length ? UNITS_NAMES[scene->units] : "1";
}
