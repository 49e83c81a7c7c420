#include "scene/roi.h"

#include "scene/angle.h"
#include "scene/geometry_kind.h"

#include <math.h>

/* As a share of a bin's width: a face of the box that is this near to an edge lies on it. */
static const double ROUNDING = 1e-9;

Roi roi_everywhere(size_t tally) {
    Roi roi = {.tally = tally, .label = ANY_LABEL};
    for (size_t kind = 0; kind < AXIS_KINDS; kind++) {
        roi.from[kind] = -INFINITY;
        roi.to[kind] = INFINITY;
    }
    return roi;
}

Axis roi_axis(const Geometry *geometry, const Tally *tally, AxisKind kind) {
    if (!is_on_elements(tally) || !is_cartesian(kind))
        return kind == AXIS_ELEMENT ? (Axis){0} : tally->axes[kind];
    return (Axis){
        .bins = 1, .from = geometry->bounds[0][kind - AXIS_X], .to = geometry->bounds[1][kind - AXIS_X]};
}

/* The length, area, volume or solid angle between two coordinates, without its constant factor. */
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
static double roi_axis_share(const Tally *tally, const Roi *roi, AxisKind kind, uint64_t bin) {
    const Axis *axis = &tally->axes[kind];
    if (!axis->bins || is_frequency(kind)) return 1;
    const double low = axis_edge(axis, bin), high = axis_edge(axis, bin + 1);
    const double from = fmax(low, roi->from[kind]), to = fmin(high, roi->to[kind]);
    const double part = (to - from) / (high - low);
    if (part < ROUNDING) return 0;
    return part > 1 - ROUNDING ? 1 : measure_between(kind, from, to) / measure_between(kind, low, high);
}

static uint64_t nearest_bin(const Axis *axis, double position) {
    const double bin = (position - axis->from) / (axis->to - axis->from) * (double)axis->bins;
    return (uint64_t)fmin(fmax(bin, 0), (double)(axis->bins - 1));
}

Range roi_axis_bins(const Tally *tally, const Roi *roi, AxisKind kind) {
    const Axis *axis = &tally->axes[kind];
    if (!axis->bins || is_frequency(kind)) return (Range){0, axis->bins ? axis->bins : 1};
    Range bins = {nearest_bin(axis, roi->from[kind]), nearest_bin(axis, roi->to[kind]) + 1};
    while (bins.first < bins.end && roi_axis_share(tally, roi, kind, bins.first) == 0) bins.first++;
    while (bins.first < bins.end && roi_axis_share(tally, roi, kind, bins.end - 1) == 0) bins.end--;
    return bins.first < bins.end ? bins : (Range){0, 0};
}

double roi_overlap(const Geometry *geometry, const Tally *tally, const Roi *roi, uint64_t bin) {
    double share = roi->label == ANY_LABEL ? 1 : 0;
    for (uint32_t i = 0; roi->label != ANY_LABEL && i < geometry->tissue_count; i++)
        if (geometry->tissues[i].label == roi->label)
            share = cell_share(geometry, bin % geometry->volume->voxels, i + 1);
    for (AxisKind kind = AXIS_KINDS; kind-- > 0;) {
        const uint64_t bins = tally->axes[kind].bins;
        if (!bins) continue;
        share *= roi_axis_share(tally, roi, kind, bin % bins);
        bin /= bins;
    }
    return share;
}
