#include "analysis/plot/crop.h"

#include "analysis/view/box.h"
#include "scene/geometry_kind.h"

#include <math.h>

/* In bins. An end that is typed as a bin's edge takes in no further bin, however the two were rounded. */
static const double EDGE_TOLERANCE = 1e-6;

void crop_narrow(Crop *crop, View *view, AxisKind kind, double from, double to) {
    Axis *axis = &view->world.tally.axes[kind];
    from = fmax(from, axis->from);
    to = fmin(to, axis->to);
    if (is_sampled(&view->world) && is_cartesian(kind)) {
        axis->from = from;
        axis->to = to;
        return;
    }
    const double bins = (double)axis->bins;
    const double first =
        fmax(fmin(floor((from - axis->from) / axis_width(axis) + EDGE_TOLERANCE), bins - 2), 0);
    const double end =
        fmin(fmax(ceil((to - axis->from) / axis_width(axis) - EDGE_TOLERANCE), first + 2), bins);
    crop->bins[kind] = (Range){(uint64_t)first, (uint64_t)end};
}

bool crop_create(Crop *crop, View *view, const Slice *slice, const PlotOptions *options, TurbidError *error) {
    Roi box = box_whole();
    for (const char *const *text = options->boxes; text && *text; text++)
        TRY(box_read(&box, view, *text, error));
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        const bool is_given = !isnan(box.from[kind]) || !isnan(box.to[kind]);
        crop->bins[kind] = (Range){0, slice->tally->axes[kind].bins};
        crop->is_fixed[kind] = is_given || options->whole;
        if (is_given && slice->held[kind]) return refuse_box_off_plane(kind, error);
        if (is_given) crop_narrow(crop, view, kind, box.from[kind], box.to[kind]);
    }
    return true;
}

/* Marks the boundaries between layers, unless they are too many to tell apart. */
static void mark_layers(const Geometry *geometry, FigureAxis *axis) {
    double z = 0;
    for (size_t i = 0; i <= geometry->layer_count && z < axis->to; i++) {
        if (z > axis->from && axis->mark_count == MAX_MARKS) {
            axis->mark_count = 0;
            return;
        }
        if (z > axis->from) axis->marks[axis->mark_count++] = z;
        if (i < geometry->layer_count) z += geometry->layers[i].thickness;
    }
}

FigureAxis crop_figure_axis(const Crop *crop, const View *view, AxisKind kind, uint64_t most_bins) {
    const Scene *scene = view->scene;
    const Axis *axis = &view->world.tally.axes[kind];
    const Range bins = crop->bins[kind];
    FigureAxis drawn = {{axis_name(scene, kind), axis_units(scene, kind)},
                        axis_edge(axis, bins.first),
                        axis_edge(axis, bins.end),
                        range_size(bins) < most_bins ? range_size(bins) : most_bins,
                        .points = axis->frequencies};
    if (drawn.points) {
        const double first = drawn.points[0], last = drawn.points[axis->bins - 1];
        const double margin = last > first ? (last - first) / 25 : fmax(last, 1) / 2;
        drawn.from = first - margin;
        drawn.to = last + margin;
    }
    if (kind == AXIS_Z && geometry_has_layers(&scene->geometry) && !sweeps_key(scene, "geometry.layers"))
        mark_layers(&scene->geometry, &drawn);
    return drawn;
}
