/* Pictures of a tally. */
#include "analysis/figure/picture.h"
#include "analysis/figure/swept_axis.h"
#include "analysis/plot/contours.h"
#include "analysis/plot/map_plot.h"
#include "analysis/plot/mueller_plot.h"
#include "analysis/plot/plots.h"
#include "base/text.h"
#include "scene/swept_units.h"
#include "tally/parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = MAX_SOURCES };
_Static_assert((int)MAX_DETECTORS <= MAX_NAMES, "a curve has room for every name");

static Text describe_held_axes(const View *view, const Slice *slice) {
    Text text = {0};
    places_describe(&view->places, &text);
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (!slice->held[kind]) continue;
        const Axis *axis = &view->world.tally.axes[kind];
        const uint64_t index = slice->index[kind];
        const char *name = axis_name(view->scene, kind), *units = axis_units(view->scene, kind);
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

/* Which way the faster of two axes runs in the figure. */
typedef enum { FASTER_ACROSS, FASTER_UP } Arrangement;

typedef struct {
    const Figure *figure;
    Arrangement arrangement;
    Range kept;   /* of the slice's bins */
    size_t first; /* the place of the current point's first bin among those of all points */
    double *values, *errors;
} Cells;

static void add_cell(void *context, uint64_t bin, Estimate value) {
    const Cells *cells = context;
    if (bin < cells->kept.first || bin >= cells->kept.end) return;
    const size_t i = cells->first + bin - cells->kept.first, rows = cells->figure->up.bins;
    const size_t cell =
        cells->arrangement == FASTER_UP ? i % rows * cells->figure->across.bins + i / rows : i;
    cells->values[cell] = value.mean;
    cells->errors[cell] = value.error;
}

/* Draws every bin of the slice at every point that is left of a sweep. */
static bool fill_and_draw(View *view, const Picture *picture, Figure figure, Arrangement arrangement,
                          const char *path, TurbidError *error) {
    AxisKind kinds[AXIS_KINDS];
    const Range kept = slice_free_axes(picture->slice, kinds) ? picture->crop.bins[kinds[0]] : (Range){0, 1};
    const size_t bins = range_size(kept), count = places_count(&view->places) * bins;
    double *values = calloc(count, sizeof *values), *errors = calloc(count, sizeof *errors);
    bool ok = (values && errors) || fail(error, "out of memory");
    for (Cells cells = {&figure, arrangement, kept, 0, values, errors}; ok && cells.first < count;
         cells.first += bins) {
        view->point = places_point(&view->places, cells.first / bins);
        ok = slice_read(picture->slice, view, picture->component, add_cell, &cells, error);
    }
    figure.values = values;
    figure.errors = view->series.is_map ? NULL : errors;
    Contours contours = {0};
    ok = ok && contours_add(&contours, picture->options, &figure, error) &&
         picture_write(&figure, path, error);
    contours_free(&contours);
    free(values);
    free(errors);
    return ok;
}

static bool plot_curve(View *view, const Picture *picture, AxisKind kind, Figure figure, const char *path,
                       TurbidError *error) {
    figure.across = crop_figure_axis(&picture->crop, view, kind, MAX_AXIS_BINS);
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
    return fill_and_draw(view, picture, figure, FASTER_ACROSS, path, error);
}

static const char *key_units(const Scene *scene, const SweptKey *key) {
    const char *units = swept_key_units(scene, key);
    return *units ? units : "1";
}

bool sweep_axis_make(const Scene *scene, const SweepGrid *grid, uint32_t index, SweptAxis *axis,
                     TurbidError *error) {
    const SweptKey *key = grid_axis_key(grid, index);
    return swept_axis_make(key, grid->sizes[index], key_units(scene, key), axis, error);
}

/* Draws a curve, several or a map. If the slice has a free axis, the figure comes with that as `across`. */
static bool plot_sweep(View *view, const Picture *picture, Figure figure, const char *path,
                       TurbidError *error) {
    TRY(check_drawn_count(places_count(&view->places) * slice_bins(picture->slice), error));
    uint32_t indices[MAX_SWEEP_AXES];
    const size_t count = places_free_axes(&view->places, indices);
    SweptAxis axes[2] = {0};
    bool ok = sweep_axis_make(view->scene, view->places.grid, indices[0], &axes[0], error) &&
              (count == 1 || sweep_axis_make(view->scene, view->places.grid, indices[1], &axes[1], error));
    /* The shorter axis gives the curves. */
    const bool is_turned =
        count == 2 && axes[1].drawn.bins <= MAX_CURVES && axes[1].drawn.bins < axes[0].drawn.bins;
    if (figure.across.bins || count == 2) figure.up = axes[is_turned].drawn;
    if (!figure.across.bins) figure.across = axes[count == 2 && !is_turned].drawn;
    if (figure.up.bins && figure.up.bins <= MAX_CURVES && !has_entries(picture->options->contours))
        figure.curve_names = (const char *const *)axes[is_turned].names;
    ok = ok && fill_and_draw(view, picture, figure, is_turned ? FASTER_UP : FASTER_ACROSS, path, error);
    swept_axis_free(&axes[0]);
    swept_axis_free(&axes[1]);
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

static bool check_map_options(const View *view, const Picture *picture, TurbidError *error) {
    const PlotOptions *options = picture->options;
    const size_t own = slice_free_axes(picture->slice, (AxisKind[AXIS_KINDS]){0}),
                 swept = places_free_axes(&view->places, (uint32_t[MAX_SWEEP_AXES]){0});
    if (own + swept < 2 && has_entries(options->contours))
        return refuse(error, OPTION("contour") " needs a map, but this picture is a curve");
    return own == 2 || !(options->over || options->mirror || options->depth_down) ||
           refuse(error, OPTION("%s") " needs a map along two of the tally's axes",
                  options->over     ? "over"
                  : options->mirror ? "mirror"
                                    : "depth-down");
}

/* What follows the name of the quantity in a label. */
static const char *qualifier(const View *view) {
    if (tally_frequencies(view->tally)) return " amplitude";
    if (view->tally->quantity == QUANTITY_TEMPERATURE) return " rise";
    return view->tally->quantity == QUANTITY_FLUENCE && strchr(view->units, 'W') ? " rate" : "";
}

static bool plot_slice(View *view, Picture *picture, const char *path, TurbidError *error) {
    const Slice *slice = picture->slice;
    const PlotOptions *options = picture->options;
    AxisKind kinds[AXIS_KINDS];
    const size_t count = slice_free_axes(slice, kinds);
    const bool is_swept = places_count(&view->places) > 1;
    if (!count && !is_swept)
        return refuse(error, "the tally %s has no axis left to draw along; 'turbid export' gives its numbers",
                      view->series.name);
    if (picture->component >= tally_components(view->tally))
        return refuse(error, OPTION("phase") ": the tally %s has no frequencies", view->series.name);
    TRY(check_map_options(view, picture, error));
    char quantity[NAME_SIZE];
    snprintf(quantity, sizeof quantity, "%s%s", view->series.quantity, qualifier(view));
    Text title = {0};
    text_list(&title, "%s", view->series.name);
    /* Points that reuse paths share their photons. */
    const Result *result = view->source.result;
    text_list(&title, "%.7g photons%s%s",
              round((double)result->summary.photons / (double)parts_of(view->scene).count),
              view->scene->sweep ? " a point" : "", result->ranges->parts.end ? " on average" : "");
    const bool is_grid = picture->is_mueller && count == 2 && !is_swept;
    Slice described = *slice;
    if (is_grid) described.held[AXIS_STOKES] = described.held[AXIS_INCIDENT] = false;
    const Text held = describe_held_axes(view, &described);
    Figure figure = {.title = title.chars,
                     .subtitle = *held.chars ? held.chars : NULL,
                     .quantity =
                         options->phase ? (Label){"phase lag", PHASE_UNITS} : (Label){quantity, view->units},
                     .range = picture->range,
                     .linear = options->scale == SCALE_LINEAR || options->phase};
    if (is_swept && count) figure.across = crop_figure_axis(&picture->crop, view, kinds[0], MAX_AXIS_BINS);
    if (is_swept) return plot_sweep(view, picture, figure, path, error);
    if (is_grid) return mueller_plot(view, picture, kinds, figure, path, error);
    return count == 1 ? plot_curve(view, picture, kinds[0], figure, path, error)
                      : map_plot(view, picture, kinds, figure, path, error);
}

bool tally_plot(View *view, const PlotOptions *options, ValueRange range, const char *path,
                TurbidError *error) {
    Slice slice = {.tally = &view->world.tally};
    TRY(slice_hold(&slice, view, options->view.at, error));
    /* Searching all the times of an importance map would be slow, so the default is its first. */
    AxisKind kinds[AXIS_KINDS];
    if (view->series.is_map && slice.tally->axes[AXIS_TIME].bins && slice_free_axes(&slice, kinds) > 2)
        slice.held[AXIS_TIME] = true;
    /* The options for a single map ask for one element, which by default is the first. */
    const bool is_mueller = slice.tally->axes[AXIS_INCIDENT].bins && slice.tally->axes[AXIS_STOKES].bins &&
                            !slice.held[AXIS_STOKES] && !slice.held[AXIS_INCIDENT] &&
                            !tally_frequencies(slice.tally) && !options->over && !options->mirror &&
                            !has_entries(options->contours);
    TRY(sweep_flatten(&slice, view, error));
    Picture picture = {options, &slice, options->phase ? COMPONENT_PHASE : COMPONENT_MEAN, .range = range,
                       .is_mueller = is_mueller};
    TRY(crop_create(&picture.crop, view, &slice, options, error));
    return plot_slice(view, &picture, path, error);
}
