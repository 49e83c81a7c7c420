#include "analysis/view/plot_sweep.h"

#include "analysis/view/picture.h"
#include "analysis/view/swept_axis.h"
#include "config/words.h"

#include <stdlib.h>
#include <string.h>

bool sweep_flatten(Slice *slice, View *view, TurbidError *error) {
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

static const char *key_units(const Scene *scene, const SweptKey *key) {
    static const char *const COEFFICIENTS[] = {"mua", "mus", "musp", NULL};
    static const char *const LENGTHS[] = {"thickness", "radius", "inner_radius", "waist", "width",
                                          "height",    NULL};
    const char *dot = strrchr(key->name, '.');
    if (dot && word_index(COEFFICIENTS, dot + 1) >= 0) return scene->units == UNITS_MM ? "1/mm" : "1/cm";
    return dot && word_index(LENGTHS, dot + 1) >= 0 ? UNITS_NAMES[scene->units] : "1";
}

static bool make_axis(const View *view, uint32_t index, SweptAxis *axis, TurbidError *error) {
    const SweptKey *key = grid_axis_key(view->places.grid, index);
    return swept_axis_make(key, view->places.grid->sizes[index], key_units(view->scene, key), axis, error);
}

typedef struct {
    const Figure *figure;
    bool is_turned; /* the faster of the two axes runs up the figure */
    size_t first;   /* the place of the current point's first bin among those of all points */
    double *values, *errors;
} Cells;

static void add_cell(void *context, uint64_t bin, Estimate value) {
    const Cells *cells = context;
    const size_t i = cells->first + bin, rows = cells->figure->up.bins;
    const size_t cell = cells->is_turned ? i % rows * cells->figure->across.bins + i / rows : i;
    cells->values[cell] = value.mean;
    cells->errors[cell] = value.error;
}

static bool fill_and_draw(View *view, const Slice *slice, Component component, Figure figure, bool is_turned,
                          const char *path, TurbidError *error) {
    const size_t bins = slice_bins(slice), count = places_count(&view->places) * bins;
    if (count > MAX_DRAWN_VALUES)
        return refuse(error, "%zu values are too many to draw; hold an axis with " OPTION("at"), count);
    double *values = calloc(count, sizeof *values), *errors = calloc(count, sizeof *errors);
    bool ok = (values && errors) || fail(error, "out of memory");
    for (Cells cells = {&figure, is_turned, 0, values, errors}; ok && cells.first < count;
         cells.first += bins) {
        view->point = places_point(&view->places, cells.first / bins);
        ok = slice_read(slice, view, component, add_cell, &cells, error);
    }
    figure.values = values;
    figure.errors = errors;
    ok = ok && picture_write(&figure, path, error);
    free(values);
    free(errors);
    return ok;
}

bool plot_sweep(View *view, const Slice *slice, Component component, Figure figure, const char *path,
                TurbidError *error) {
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
    ok = ok && fill_and_draw(view, slice, component, figure, is_turned, path, error);
    swept_axis_free(&axes[0]);
    swept_axis_free(&axes[1]);
    return ok;
}
