#include "analysis/query/overhang.h"

#include "analysis/query/cover.h"
#include "scene/geometry_kind.h"

#include <math.h>

/* Whether a position lies beyond that end of the axis. */
static bool is_beyond(const Axis *axis, size_t end, double position) {
    return (end ? position - axis->to : axis->from - position) >
           EDGE_ROUNDING * (axis->to - axis->from) / (double)axis->bins;
}

/* The least or greatest value that a coordinate can have. */
static double coordinate_limit(AxisKind kind, size_t end) {
    if (!end) return is_cartesian(kind) ? -INFINITY : 0;
    return kind == AXIS_ANGLE ? 90 : INFINITY;
}

/* Whether the geometry reaches past that end of a stored axis. */
static bool geometry_goes_on(const View *view, const Geometry *geometry, AxisKind kind, size_t end) {
    if (is_pixel_axis(view->tally, kind)) return true; /* there may be light beyond the field */
    const Axis *axis = &view->tally->axes[kind];
    double span[2] = {coordinate_limit(kind, 0), coordinate_limit(kind, 1)};
    geometry_extent(geometry, axis, kind, span);
    return is_beyond(axis, end, span[end]);
}

typedef struct {
    AxisKind kind;
    size_t end;
} Side;

/* From an end of a stored axis to the nearest one in the user's coordinates. */
static Side in_world(const View *view, AxisKind kind, size_t end) {
    if (!view->world.is_turned || !is_cartesian(kind)) return (Side){kind, end};
    const Heading heading = turn_heading(&view->world.turn, kind - AXIS_X);
    return (Side){(AxisKind)(AXIS_X + heading.axis), end ^ heading.is_reversed};
}

/* A label has no voxels beyond the volume, and a mesh no elements. */
static bool can_overhang(const Selection *selection, const View *view, AxisKind kind) {
    return has_range(view, kind) && !((selection->labels.count || view->world.is_mesh) && is_cartesian(kind));
}

bool is_cut_short(const Selection *selection, const View *view, const Geometry *geometry, AxisKind kind,
                  size_t end) {
    const Side side = in_world(view, kind, end);
    return can_overhang(selection, view, kind) &&
           isnan((side.end ? selection->box.to : selection->box.from)[side.kind]) &&
           geometry_goes_on(view, geometry, kind, end);
}

static double end_of(const Selection *selection, const View *view, AxisKind kind, size_t end) {
    return (end ? fmin : fmax)(selection_end(selection, view, kind, end), coordinate_limit(kind, end));
}

/* Along one axis. A sensitivity's measure, and that of pixels, is a count of bins. */
static double measure_between(const View *view, AxisKind kind, double from, double to) {
    if (isinf(to - from)) return INFINITY;
    const Axis *axis = &view->tally->axes[kind];
    if (holds_totals(view->tally) || is_pixel_axis(view->tally, kind))
        return (to - from) / (axis->to - axis->from) * (double)axis->bins;
    Tally single = {0};
    single.axes[kind] = (Axis){.bins = 1, .from = from, .to = to};
    return bin_measure(&single, 0);
}

/* Whether the selection is a whole box. Labels cut it down to some voxels; in an oblique volume, so does an
 * open end. */
static bool has_own_shape(const Selection *selection, const View *view) {
    bool is_box = !selection->labels.count && !selection->skips_outside;
    for (AxisKind kind = AXIS_X; kind <= AXIS_Z && view->world.is_oblique; kind++)
        is_box &= !isnan(selection->box.from[kind]) && !isnan(selection->box.to[kind]);
    return is_box;
}

static double whole_measure(const Selection *selection, const View *view, double covered) {
    const bool is_box = has_own_shape(selection, view);
    double measure = is_box ? 1 : covered;
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (!has_range(view, kind) || (!is_box && is_cartesian(kind))) continue;
        const Axis *axis = &view->tally->axes[kind];
        const double from = end_of(selection, view, kind, 0), to = end_of(selection, view, kind, 1);
        measure *= measure_between(view, kind, from, to);
        if (!is_box) measure /= measure_between(view, kind, fmax(from, axis->from), fmin(to, axis->to));
    }
    return covered == 0 && !is_box ? 0 : measure;
}

Overhang overhang_of(const Selection *selection, const View *view, const Geometry *geometry, double covered) {
    const double measure = whole_measure(selection, view, covered);
    const bool is_box = has_own_shape(selection, view), is_larger = measure > covered * (1 + EDGE_ROUNDING);
    Overhang overhang = {.measure = covered};
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (!has_range(view, kind) || (!is_box && is_cartesian(kind))) continue;
        const Axis *axis = &view->world.tally.axes[in_world(view, kind, 0).kind];
        bool is_unknown = false;
        for (size_t end = 0; end < 2; end++) {
            const Side side = in_world(view, kind, end);
            const bool is_off = is_beyond(axis, side.end, end_of(selection, view, side.kind, side.end)) ||
                                (view->world.is_oblique && is_cartesian(kind) && is_larger);
            overhang.exists |= is_off;
            /* Outside the geometry nothing is absorbed and nothing leaves, but there is fluence. */
            is_unknown |= is_off && (view->tally->quantity == QUANTITY_FLUENCE ||
                                     geometry_goes_on(view, geometry, kind, end));
        }
        if (is_unknown)
            text_list(&overhang.unknown, "%s=%g:%g", AXIS_NAMES[in_world(view, kind, 0).kind], axis->from,
                      axis->to);
    }
    if (overhang.exists || covered == 0) overhang.measure = measure;
    return overhang;
}
