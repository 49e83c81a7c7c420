/* Pictures of the summary's arrays. */
#include "analysis/figure/picture.h"
#include "analysis/figure/swept_axis.h"
#include "analysis/plot/plots.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An axis of the sweep, or one of the array's own. */
typedef struct {
    bool is_swept;
    uint32_t index;
} Dimension;

enum { MAX_DIMENSIONS = MAX_SWEEP_AXES + ARRAY_AXES };

/* The free ones, from the best to draw along: lags, swept keys, and then names. */
static size_t list_dimensions(const SummaryView *view, Dimension list[MAX_DIMENSIONS]) {
    size_t count = 0;
    const bool has_lags = summary_view_lags(view, ARRAY_ENTRY) && !view->held[ARRAY_ENTRY];
    if (has_lags) list[count++] = (Dimension){false, ARRAY_ENTRY};
    uint32_t axes[MAX_SWEEP_AXES];
    for (size_t i = places_free_axes(&view->places, axes); i-- > 0;)
        list[count++] = (Dimension){true, axes[i]};
    for (uint32_t axis = has_lags ? ARRAY_ENTRY : ARRAY_AXES; axis-- > 0;)
        if (summary_view_axis_name(view, axis) && !view->held[axis] &&
            (!count || range_size(view->kept[axis]) > 1))
            list[count++] = (Dimension){false, axis};
    return count;
}

static bool make_own_axis(SummaryView *view, uint32_t index, SweptAxis *axis, TurbidError *error) {
    const double *lags = summary_view_lags(view, index);
    Range *kept = &view->kept[index];
    /* A lag of 0, where g1 is 1, has no place on a logarithmic axis. */
    if (lags && lags[0] == 0 && kept->end > 1) kept->first = 1;
    const size_t count = range_size(*kept);
    axis->points = calloc(count, sizeof *axis->points);
    axis->names = (char **)calloc(count, sizeof(char *));
    if (!axis->points || !axis->names) return fail(error, "out of memory");
    FigureAxis *drawn = &axis->drawn;
    *drawn = (FigureAxis){{summary_view_axis_name(view, index), lags ? "s" : "1"},
                          -0.5,
                          (double)count - 0.5,
                          count,
                          .points = axis->points};
    for (size_t i = 0; i < count; i++) {
        axis->points[i] = lags && count > 1 ? lags[kept->first + i] : (double)i;
        axis->names[i] = strdup(summary_view_place_name(view, index, kept->first + i).chars);
        if (!axis->names[i]) return fail(error, "out of memory");
    }
    drawn->logarithmic = lags && count > 1;
    if (!drawn->logarithmic) drawn->names = (const char *const *)axis->names;
    drawn->from = figure_edge(drawn, 0);
    drawn->to = figure_edge(drawn, count);
    return true;
}

static bool make_axis(SummaryView *view, Dimension dimension, SweptAxis *axis, TurbidError *error) {
    return dimension.is_swept ? sweep_axis_make(view->scene, view->places.grid, dimension.index, axis, error)
                              : make_own_axis(view, dimension.index, axis, error);
}

static bool read_cell(const SummaryView *view, const Dimension *drawn, size_t count, const size_t bins[2],
                      Estimate *value, TurbidError *error) {
    Places point = view->places;
    uint64_t places[ARRAY_AXES] = {view->kept[ARRAY_SOURCE].first, view->kept[ARRAY_ENTRY].first};
    for (size_t way = 0; way < count; way++) {
        if (drawn[way].is_swept) {
            point.held[drawn[way].index] = true;
            point.index[drawn[way].index] = bins[way];
        } else
            places[drawn[way].index] += bins[way];
    }
    return summary_view_read(view, places_point(&point, 0), places, value, error);
}

static bool fill_and_draw(const SummaryView *view, const Dimension *drawn, size_t count, Figure figure,
                          const char *path, TurbidError *error) {
    const size_t cells = figure_value_count(&figure);
    TRY(check_drawn_count(cells, error));
    double *values = calloc(cells, sizeof *values), *errors = calloc(cells, sizeof *errors);
    bool ok = (values && errors) || fail(error, "out of memory");
    for (size_t cell = 0; ok && cell < cells; cell++) {
        Estimate value = {0};
        ok = read_cell(view, drawn, count,
                       (const size_t[]){cell % figure.across.bins, cell / figure.across.bins}, &value, error);
        values[cell] = value.mean;
        errors[cell] = value.error;
    }
    figure.values = values;
    figure.errors = errors;
    ok = ok && picture_write(&figure, path, error);
    free(values);
    free(errors);
    return ok;
}

/* Holds all but the drawn dimensions at their first places, and names what is held. */
static Text hold_others(SummaryView *view, const Dimension *list, size_t drawn, size_t count) {
    bool is_drawn[ARRAY_AXES] = {0};
    for (size_t i = 0; i < count; i++) {
        if (list[i].is_swept && i >= drawn) view->places.held[list[i].index] = true;
        if (!list[i].is_swept && i < drawn) is_drawn[list[i].index] = true;
    }
    Text text = {0};
    places_describe(&view->places, &text);
    for (size_t axis = 0; axis < ARRAY_AXES; axis++)
        if (summary_view_axis_name(view, axis) && !is_drawn[axis])
            text_list(&text, "%s %s%s", summary_view_axis_name(view, axis),
                      summary_view_place_name(view, axis, view->kept[axis].first).chars,
                      summary_view_lags(view, axis) ? " s" : "");
    return text;
}

bool summary_plot(SummaryView *view, PlotScale scale, ValueRange range, const char *path,
                  TurbidError *error) {
    Dimension list[MAX_DIMENSIONS];
    const size_t count = list_dimensions(view, list), drawn = count < 2 ? count : 2;
    const char *name = view->array.name;
    if (!count)
        return refuse(error, "%s has no axis left to draw along; 'turbid export' gives its numbers", name);
    const Text held = hold_others(view, list, drawn, count);
    SweptAxis axes[2] = {0};
    bool ok = true;
    for (size_t way = 0; ok && way < drawn; way++) ok = make_axis(view, list[way], &axes[way], error);
    Figure figure = {.title = name,
                     .subtitle = *held.chars ? held.chars : NULL,
                     .across = axes[0].drawn,
                     .up = axes[1].drawn,
                     .quantity = {strrchr(name, '/') + 1, view->units},
                     .range = range,
                     .linear =
                         scale == SCALE_DEFAULT ? view->array.kind != OF_CHANNELS : scale == SCALE_LINEAR};
    if (drawn == 2 && figure.up.bins <= MAX_CURVES) figure.curve_names = (const char *const *)axes[1].names;
    ok = ok && fill_and_draw(view, list, drawn, figure, path, error);
    swept_axis_free(&axes[0]);
    swept_axis_free(&axes[1]);
    return ok;
}
