/* Pictures of a tally. */
#include "analysis/figure/picture.h"
#include "analysis/figure/swept_axis.h"
#include "analysis/plot/plots.h"
#include "analysis/view/outline.h"
#include "base/text.h"
#include "config/words.h"
#include "scene/geometry_kind.h"
#include "tally/parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    if (kind == AXIS_Z && geometry_has_layers(&scene->geometry) && !sweeps_key(scene, "geometry.layers"))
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
        else if (is_sampled(&view->world) && is_cartesian(kind))
            text_list(&text, "%s = %g %s", name, slice_position(slice, kind), units);
        else
            text_list(&text, "%g \u2264 %s < %g %s", axis_edge(axis, index), name, axis_edge(axis, index + 1),
                      units);
    }
    return text;
}

static bool is_length(AxisKind kind) { return kind >= AXIS_X && kind <= AXIS_RADIUS; }

/* Which way the faster of two axes runs in the figure. */
typedef enum { FASTER_ACROSS, FASTER_UP } Arrangement;

typedef struct {
    const Figure *figure;
    Arrangement arrangement;
    size_t first; /* the place of the current point's first bin among those of all points */
    double *values, *errors;
} Cells;

static void add_cell(void *context, uint64_t bin, Estimate value) {
    const Cells *cells = context;
    const size_t i = cells->first + bin, rows = cells->figure->up.bins;
    const size_t cell =
        cells->arrangement == FASTER_UP ? i % rows * cells->figure->across.bins + i / rows : i;
    cells->values[cell] = value.mean;
    cells->errors[cell] = value.error;
}

/* Draws every bin of the slice at every point that is left of a sweep. */
static bool fill_and_draw(View *view, const Slice *slice, Component component, Figure figure,
                          Arrangement arrangement, const char *path, TurbidError *error) {
    const size_t bins = slice_bins(slice), count = places_count(&view->places) * bins;
    double *values = calloc(count, sizeof *values), *errors = calloc(count, sizeof *errors);
    bool ok = (values && errors) || fail(error, "out of memory");
    for (Cells cells = {&figure, arrangement, 0, values, errors}; ok && cells.first < count;
         cells.first += bins) {
        view->point = places_point(&view->places, cells.first / bins);
        ok = slice_read(slice, view, component, add_cell, &cells, error);
    }
    figure.values = values;
    figure.errors = view->series.is_map ? NULL : errors;
    ok = ok && picture_write(&figure, path, error);
    free(values);
    free(errors);
    return ok;
}

static bool plot_curve(View *view, const Slice *slice, Component component, AxisKind kind, Figure figure,
                       const char *path, TurbidError *error) {
    figure.across = figure_axis(view, kind, MAX_AXIS_BINS);
    const size_t bins = figure.across.bins;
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
    return fill_and_draw(view, slice, component, figure, FASTER_ACROSS, path, error);
}

static const char *key_units(const Scene *scene, const SweptKey *key) {
    static const char *const COEFFICIENTS[] = {"mua", "mus", "musp", "musp_500", "baseline", NULL};
    static const char *const LENGTHS[] = {"thickness", "radius", "inner_radius", "waist", "width",
                                          "height",    NULL};
    const char *dot = strrchr(key->name, '.');
    if (!key->is_label && strcmp(key->name, "wavelength") == 0) return "nm";
    if (dot && word_index(COEFFICIENTS, dot + 1) >= 0) return scene->units == UNITS_MM ? "1/mm" : "1/cm";
    return dot && word_index(LENGTHS, dot + 1) >= 0 ? UNITS_NAMES[scene->units] : "1";
}

static bool make_axis(const View *view, uint32_t index, SweptAxis *axis, TurbidError *error) {
    const SweptKey *key = grid_axis_key(view->places.grid, index);
    return swept_axis_make(key, view->places.grid->sizes[index], key_units(view->scene, key), axis, error);
}

/* Draws a curve, several or a map. If the slice has a free axis, the figure comes with that as `across`. */
static bool plot_sweep(View *view, const Slice *slice, Component component, Figure figure, const char *path,
                       TurbidError *error) {
    const size_t values = places_count(&view->places) * slice_bins(slice);
    if (values > MAX_DRAWN_VALUES)
        return refuse(error, "%zu values are too many to draw; hold an axis with " OPTION("at"), values);
    uint32_t indices[MAX_SWEEP_AXES];
    const size_t count = places_free_axes(&view->places, indices);
    SweptAxis axes[2] = {0};
    bool ok = make_axis(view, indices[0], &axes[0], error) &&
              (count == 1 || make_axis(view, indices[1], &axes[1], error));
    /* The shorter axis gives the curves. */
    const bool is_turned =
        count == 2 && axes[1].drawn.bins <= MAX_CURVES && axes[1].drawn.bins < axes[0].drawn.bins;
    if (figure.across.bins || count == 2) figure.up = axes[is_turned].drawn;
    if (!figure.across.bins) figure.across = axes[count == 2 && !is_turned].drawn;
    if (figure.up.bins && figure.up.bins <= MAX_CURVES)
        figure.curve_names = (const char *const *)axes[is_turned].names;
    ok = ok &&
         fill_and_draw(view, slice, component, figure, is_turned ? FASTER_UP : FASTER_ACROSS, path, error);
    swept_axis_free(&axes[0]);
    swept_axis_free(&axes[1]);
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
    figure.up.downwards =
        kinds[up] == AXIS_Z && geometry_kind(geometry)->has_top_and_bottom && !geometry->affine_code;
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

/* As slice_flatten, but it also holds the axes of a sweep, at their first values. */
static bool sweep_flatten(Slice *slice, View *view, TurbidError *error) {
    Places *places = &view->places;
    uint32_t axes[MAX_SWEEP_AXES];
    AxisKind kinds[AXIS_KINDS];
    const size_t count = places_free_axes(places, axes);
    view->point = places_point(places, 0);
    if (!slice_flatten(slice, view, error)) return false;
    if (count && slice_free_axes(slice, kinds) == 1 && (slice_bins(slice) == 1 || is_named(kinds[0])))
        slice->held[kinds[0]] = true;
    for (size_t i = 0; i + 2 < count + slice_free_axes(slice, kinds); i++) places->held[axes[i]] = true;
    return true;
}

static bool plot_slice(View *view, const Slice *slice, const PlotOptions *options, const char *path,
                       TurbidError *error) {
    const Component component = options->phase ? COMPONENT_PHASE : COMPONENT_MEAN;
    AxisKind kinds[AXIS_KINDS];
    const size_t count = slice_free_axes(slice, kinds);
    const bool is_swept = places_count(&view->places) > 1;
    if (!count && !is_swept)
        return refuse(error, "the tally %s has no axis left to draw along; 'turbid export' gives its numbers",
                      view->series.name);
    if (component >= tally_components(view->tally))
        return refuse(error, OPTION("phase") ": the tally %s has no frequencies", view->series.name);
    char quantity[NAME_SIZE];
    snprintf(quantity, sizeof quantity, "%s%s", view->series.quantity,
             tally_frequencies(view->tally) ? " amplitude" : "");
    Text title = {0};
    text_list(&title, "%s", view->series.name);
    /* Points that reuse paths share their photons. */
    const Result *result = view->source.result;
    text_list(&title, "%.7g photons%s%s",
              (double)result->summary.photons / (double)parts_of(view->scene).count,
              view->scene->sweep ? " a point" : "", result->ranges->parts.end ? " on average" : "");
    const Text held = describe_held_axes(view, slice);
    Figure figure = {.title = title.chars,
                     .subtitle = *held.chars ? held.chars : NULL,
                     .quantity =
                         options->phase ? (Label){"phase lag", PHASE_UNITS} : (Label){quantity, view->units},
                     .linear = options->scale == SCALE_LINEAR || options->phase};
    if (is_swept && count) figure.across = figure_axis(view, kinds[0], MAX_AXIS_BINS);
    if (is_swept) return plot_sweep(view, slice, component, figure, path, error);
    return count == 1 ? plot_curve(view, slice, component, kinds[0], figure, path, error)
                      : plot_map(view, slice, component, kinds, figure, path, error);
}

bool tally_plot(View *view, const PlotOptions *options, const char *path, TurbidError *error) {
    Slice slice = {.tally = &view->world.tally};
    TRY(slice_hold(&slice, view, options->view.at, error));
    /* Searching all the times of an importance map would be slow, so the default is its first. */
    AxisKind kinds[AXIS_KINDS];
    if (view->series.is_map && slice.tally->axes[AXIS_TIME].bins && slice_free_axes(&slice, kinds) > 2)
        slice.held[AXIS_TIME] = true;
    TRY(sweep_flatten(&slice, view, error));
    return plot_slice(view, &slice, options, path, error);
}
