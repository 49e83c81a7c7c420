#include "analysis/plot/map_plot.h"

#include "analysis/figure/captions.h"
#include "analysis/figure/light.h"
#include "analysis/figure/picture.h"
#include "analysis/view/markers.h"
#include "analysis/view/outline.h"
#include "scene/geometry_kind.h"

#include <math.h>
#include <stdlib.h>

/* Per side of a map. It is more than a picture shows, and bounds gnuplot's time and memory. */
enum { MAX_CELLS = 1024 };
_Static_assert(MAX_SOURCES + MAX_DETECTORS <= MAX_CAPTIONS, "a map has room for every optode");

static bool is_length(AxisKind kind) { return kind >= AXIS_X && kind <= AXIS_RADIUS; }

/* Each of the figure's cells is the mean of the bins in it. */
typedef struct {
    Picture *picture;
    Figure figure;
    AxisKind kinds[2]; /* across and up */
    double *means;
    uint32_t *counts;
} Map;

static void add_to_map(void *context, uint64_t bin, Estimate value) {
    const Map *map = context;
    const size_t faster = map->kinds[1] > map->kinds[0];
    const uint64_t row_length = map->picture->slice->tally->axes[map->kinds[faster]].bins;
    size_t at[2];
    for (size_t way = 0; way < 2; way++) {
        const Range kept = map->picture->crop.bins[map->kinds[way]];
        const uint64_t index = way == faster ? bin % row_length : bin / row_length;
        if (index < kept.first || index >= kept.end) return;
        at[way] = (index - kept.first) * figure_axis_of(&map->figure, way)->bins / range_size(kept);
    }
    const size_t cell = at[1] * map->figure.across.bins + at[0];
    if (!isnan(value.mean)) map->means[cell] += (value.mean - map->means[cell]) / ++map->counts[cell];
}

/* Gives the figure the axes and values of the picture's crop. */
static bool read_map(Map *map, View *view, TurbidError *error) {
    const Picture *picture = map->picture;
    const Geometry *geometry = &view->scene->geometry;
    Figure *figure = &map->figure;
    figure->across = crop_figure_axis(&picture->crop, view, map->kinds[0], MAX_CELLS);
    figure->up = crop_figure_axis(&picture->crop, view, map->kinds[1], MAX_CELLS);
    figure->up.downwards =
        map->kinds[1] == AXIS_Z && geometry_kind(geometry)->has_top_and_bottom && !geometry->affine_code;
    const size_t cells = figure_value_count(figure);
    free(map->means);
    free(map->counts);
    figure->values = map->means = calloc(cells, sizeof *map->means);
    map->counts = calloc(cells, sizeof *map->counts);
    if (!map->means || !map->counts) return fail(error, "out of memory");
    TRY(slice_read(picture->slice, view, picture->component, add_to_map, map, error));
    for (size_t cell = 0; cell < cells; cell++)
        if (picture->component == COMPONENT_MEAN ? map->means[cell] == 0 : !map->counts[cell])
            map->means[cell] = NAN;
    return true;
}

/* The smaller map is read anew, so that it gets all the detail that there is. A phase does not say how much
 * light there is. */
static bool crop_to_light(Map *map, View *view, TurbidError *error) {
    if (map->picture->component != COMPONENT_MEAN) return true;
    Crop *crop = &map->picture->crop;
    double extent[2][2];
    light_extent(&map->figure, extent);
    bool has_changed = false;
    for (size_t way = 0; way < 2; way++) {
        const FigureAxis *axis = figure_axis_of(&map->figure, way);
        if (crop->is_fixed[map->kinds[way]] || (extent[way][0] == axis->from && extent[way][1] == axis->to))
            continue;
        crop_narrow(crop, view, map->kinds[way], extent[way][0], extent[way][1]);
        has_changed = true;
    }
    return !has_changed || read_map(map, view, error);
}

static bool annotate_and_draw(Map *map, View *view, const char *path, TurbidError *error) {
    const Slice *slice = map->picture->slice;
    Figure figure = map->figure;
    Markers markers = {0};
    bool ok = outline_find(view, slice, map->kinds[0], map->kinds[1], &figure, &figure.outline, error) &&
              (map->picture->options->no_optodes ||
               markers_find(view, slice, map->kinds, &figure, &markers, error));
    figure.markers = markers.items;
    figure.marker_count = markers.count;
    ok = ok && picture_write(&figure, path, error);
    markers_free(&markers);
    free(figure.outline.segments);
    return ok;
}

bool map_plot(View *view, Picture *picture, const AxisKind kinds[2], Figure figure, const char *path,
              TurbidError *error) {
    /* The array has z before r, but z is drawn upright. */
    const size_t across = kinds[0] == AXIS_Z ? 1 : 0;
    figure.same_scale = is_length(kinds[0]) && is_length(kinds[1]);
    Map map = {picture, figure, .kinds = {kinds[across], kinds[1 - across]}};
    const bool ok = read_map(&map, view, error) && crop_to_light(&map, view, error) &&
                    annotate_and_draw(&map, view, path, error);
    free(map.means);
    free(map.counts);
    return ok;
}
