#include "analysis/view/plot.h"

#include "analysis/view/outline.h"
#include "analysis/view/picture.h"
#include "analysis/view/plot_sweep.h"
#include "base/text.h"
#include "tally/parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Per side of a map. It is more than a picture shows, and bounds gnuplot's time and memory. */
enum { MAX_CELLS = 1024 };
enum { MAX_NAMES = MAX_SOURCES };
_Static_assert((int)MAX_DETECTORS <= MAX_NAMES, "a curve has room for every name");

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

static FigureAxis figure_axis(const View *view, AxisKind kind, uint64_t most_bins) {
    const Scene *scene = view->scene;
    const Axis *axis = &view->world.tally.axes[kind];
    FigureAxis drawn = {{AXIS_NAMES[kind], axis_units(scene, kind)},
                        axis->from,
                        axis->to,
                        axis->bins < most_bins ? axis->bins : most_bins,
                        .points = axis->frequencies};
    if (drawn.points) {
        const double first = drawn.points[0], last = drawn.points[axis->bins - 1];
        const double margin = last > first ? (last - first) / 25 : fmax(last, 1) / 2;
        drawn.from = first - margin;
        drawn.to = last + margin;
    }
    if (kind == AXIS_Z && scene->geometry.type == GEOMETRY_LAYERS && !sweeps_key(scene, "geometry.layers"))
        mark_layers(&scene->geometry, &drawn);
    return drawn;
}

static Text describe_held_axes(const View *view, const Slice *slice) {
    Text text = {0};
    places_describe(&view->places, &text);
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (!slice->held[kind]) continue;
        const Axis *axis = &view->world.tally.axes[kind];
        const uint64_t index = slice->index[kind];
        const char *name = AXIS_NAMES[kind], *units = axis_units(view->scene, kind);
        if (is_named(kind))
            text_list(&text, "%s %s", name, entry_name(view->scene, kind, index));
        else if (is_frequency(kind))
            text_list(&text, "%s = %g %s", name, axis_center(axis, index), units);
        else if (view->world.is_oblique && is_cartesian(kind))
            text_list(&text, "%s = %g %s", name, slice_position(slice, kind), units);
        else
            text_list(&text, "%g \u2264 %s < %g %s", axis_edge(axis, index), name, axis_edge(axis, index + 1),
                      units);
    }
    return text;
}

static bool is_length(AxisKind kind) { return kind >= AXIS_X && kind <= AXIS_RADIUS; }

typedef struct {
    double *values, *errors;
} Curve;

static void add_to_curve(void *context, uint64_t bin, Estimate value) {
    const Curve *curve = context;
    curve->values[bin] = value.mean;
    curve->errors[bin] = value.error;
}

static bool plot_curve(View *view, const Slice *slice, Component component, AxisKind kind, Figure figure,
                       const char *path, TurbidError *error) {
    figure.across = figure_axis(view, kind, MAX_AXIS_BINS);
    const size_t bins = figure.across.bins;
    double *values = calloc(bins, sizeof *values), *errors = calloc(bins, sizeof *errors);
    double numbers[MAX_NAMES];
    const char *names[MAX_NAMES];
    if (is_named(kind)) {
        for (size_t i = 0; i < bins; i++) {
            numbers[i] = (double)i;
            names[i] = entry_name(view->scene, kind, i);
        }
        figure.across.points = numbers;
        figure.across.names = names;
    }
    bool ok = (values && errors) || fail(error, "out of memory");
    ok = ok && slice_read(slice, view, component, add_to_curve, &(Curve){values, errors}, error);
    figure.values = values;
    figure.errors = errors;
    ok = ok && picture_write(&figure, path, error);
    free(values);
    free(errors);
    return ok;
}

/* Each of the figure's cells is the mean of the bins in it. */
typedef struct {
    const Figure *figure;
    uint64_t sizes[2]; /* of the slice */
    size_t across;     /* the index of that axis among the two */
    double *means;
    uint32_t *counts;
} Map;

static void add_to_map(void *context, uint64_t bin, Estimate value) {
    const Map *map = context;
    const size_t across = map->across, up = 1 - across, columns = map->figure->across.bins;
    const uint64_t index[2] = {bin / map->sizes[1], bin % map->sizes[1]};
    const size_t row = index[up] * map->figure->up.bins / map->sizes[up];
    const size_t cell = row * columns + index[across] * columns / map->sizes[across];
    if (!isnan(value.mean)) map->means[cell] += (value.mean - map->means[cell]) / ++map->counts[cell];
}

static bool plot_map(View *view, const Slice *slice, Component component, const AxisKind kinds[2],
                     Figure figure, const char *path, TurbidError *error) {
    /* The array has z before r, but z is drawn upright. */
    const size_t across = kinds[0] == AXIS_Z ? 1 : 0, up = 1 - across;
    figure.across = figure_axis(view, kinds[across], MAX_CELLS);
    figure.up = figure_axis(view, kinds[up], MAX_CELLS);
    figure.same_scale = is_length(kinds[0]) && is_length(kinds[1]);
    const Geometry *geometry = &view->scene->geometry;
    figure.up.downwards = kinds[up] == AXIS_Z && geometry->type >= GEOMETRY_LAYERS && !geometry->affine_code;
    const size_t cells = figure.across.bins * figure.up.bins;
    double *means = calloc(cells, sizeof *means);
    uint32_t *counts = calloc(cells, sizeof *counts);
    bool ok = (means && counts) || fail(error, "out of memory");
    Map map = {&figure,
               {slice->tally->axes[kinds[0]].bins, slice->tally->axes[kinds[1]].bins},
               across,
               means,
               counts};
    ok = ok && slice_read(slice, view, component, add_to_map, &map, error);
    for (size_t cell = 0; ok && cell < cells; cell++)
        if (component == COMPONENT_MEAN ? means[cell] == 0 : !counts[cell]) means[cell] = NAN;
    figure.values = means;
    ok = ok && outline_find(view, slice, kinds[across], kinds[up], &figure.outline, error) &&
         picture_write(&figure, path, error);
    free(figure.outline.segments);
    free(means);
    free(counts);
    return ok;
}

bool plot_slice(View *view, const Slice *slice, PlotStyle style, const char *path, TurbidError *error) {
    AxisKind kinds[AXIS_KINDS];
    const size_t count = slice_free_axes(slice, kinds);
    const bool is_swept = places_count(&view->places) > 1;
    if (!count && !is_swept)
        return refuse(error, "the tally %s has no axis left to draw along; 'turbid export' gives its numbers",
                      view->series.name);
    if (style.component >= tally_components(view->tally))
        return refuse(error, OPTION("phase") ": the tally %s has no frequencies", view->series.name);
    const bool is_phase = style.component == COMPONENT_PHASE;
    char quantity[NAME_SIZE];
    snprintf(quantity, sizeof quantity, "%s%s", view->series.quantity,
             tally_frequencies(view->tally) ? " amplitude" : "");
    Text title = {0};
    text_list(&title, "%s", view->series.name);
    /* Points that reuse paths share their photons. */
    text_list(&title, "%.7g photons%s",
              (double)view->source.result->summary.photons / (double)parts_of(view->scene).count,
              view->scene->sweep ? " a point" : "");
    const Text held = describe_held_axes(view, slice);
    Figure figure = {.title = title.chars,
                     .subtitle = *held.chars ? held.chars : NULL,
                     .quantity =
                         is_phase ? (Label){"phase lag", PHASE_UNITS} : (Label){quantity, view->units},
                     .linear = style.linear || is_phase};
    if (is_swept && count) figure.across = figure_axis(view, kinds[0], MAX_AXIS_BINS);
    if (is_swept) return plot_sweep(view, slice, style.component, figure, path, error);
    return count == 1 ? plot_curve(view, slice, style.component, kinds[0], figure, path, error)
                      : plot_map(view, slice, style.component, kinds, figure, path, error);
}
