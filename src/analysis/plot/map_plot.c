#include "analysis/plot/map_plot.h"

#include "analysis/figure/captions.h"
#include "analysis/figure/light.h"
#include "analysis/figure/picture.h"
#include "analysis/plot/contours.h"
#include "analysis/plot/plots.h"
#include "analysis/view/markers.h"
#include "analysis/view/outline.h"
#include "scene/optode.h"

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
    Figure *figure = &map->figure;
    figure->across = crop_figure_axis(&picture->crop, view, map->kinds[0], MAX_CELLS);
    figure->up = crop_figure_axis(&picture->crop, view, map->kinds[1], MAX_CELLS);
    figure->up.downwards = map->kinds[1] == AXIS_Z && is_depth_down(view->scene, picture->options);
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
        if (map->picture->options->mirror && map->kinds[way] == AXIS_R) extent[way][0] = axis->from;
        if (crop->is_fixed[map->kinds[way]] || (extent[way][0] == axis->from && extent[way][1] == axis->to))
            continue;
        crop_narrow(crop, view, map->kinds[way], extent[way][0], extent[way][1]);
        has_changed = true;
    }
    return !has_changed || read_map(map, view, error);
}

static bool mirror(Map *map, TurbidError *error) {
    const size_t way = map->kinds[1] == AXIS_R;
    Figure *figure = &map->figure;
    FigureAxis *axis = way ? &figure->up : &figure->across;
    if (map->kinds[way] != AXIS_R || axis->from != 0)
        return refuse(error, OPTION("mirror") " needs a map along r that starts at r = 0");
    const size_t columns = figure->across.bins, half = axis->bins;
    axis->from = -axis->to;
    axis->bins *= 2;
    double *both = calloc(figure_value_count(figure), sizeof *both);
    if (!both) return fail(error, "out of memory");
    for (size_t cell = 0; cell < figure_value_count(figure); cell++) {
        size_t at[2] = {cell % figure->across.bins, cell / figure->across.bins};
        at[way] = at[way] < half ? half - 1 - at[way] : at[way] - half;
        both[cell] = map->means[at[1] * columns + at[0]];
    }
    free(map->means);
    figure->values = map->means = both;
    return true;
}

/* r runs along x from the tally's axis. A tally that sums over the third axis gets the first source's plane.
 */
static Section section_under(const Map *map, const View *view) {
    const Slice *slice = map->picture->slice;
    const double *center = slice->tally->axes[AXIS_R].center;
    Section section = {&view->with_volume, .turn = view->world.is_turned ? view->world.turn : NO_TURN};
    for (size_t way = 0; way < 2; way++) {
        const bool is_r = map->kinds[way] == AXIS_R;
        section.axes[way] = is_r ? 0 : map->kinds[way] - AXIS_X;
        section.from[way] = figure_axis_of(&map->figure, way)->from + (is_r ? center[0] : 0);
        section.to[way] = figure_axis_of(&map->figure, way)->to + (is_r ? center[0] : 0);
    }
    const size_t normal = section_normal(&section);
    if (map->kinds[0] == AXIS_R)
        section.level = center[1];
    else if (slice->held[AXIS_X + normal])
        section.level =
            (view->world.is_mesh ? slice_position_in_mesh : slice_position)(slice, AXIS_X + normal);
    else
        section.level = scene_optode(&view->with_volume, 0).position[normal];
    return section;
}

/* Replaces the figure's values by the scene's. */
static bool paint_scene(const Map *map, View *view, SectionMap *under, Figure *figure, TurbidError *error) {
    const PlotOptions *options = map->picture->options;
    Property property = PROPERTY_LABELS;
    if (!property_find(options->over, &property))
        return refuse(error, OPTION("over") " takes labels, mua or mus, not '%s'", options->over);
    if (is_image(view->tally))
        return refuse(error, OPTION("over") " needs a map of the scene, not a camera's image");
    if (!is_cartesian(map->kinds[1]) || !(is_cartesian(map->kinds[0]) || map->kinds[0] == AXIS_R))
        return refuse(error, OPTION("over") " needs a map along two of x, y and z, or along r and z");
    TRY(view_load_volume(view, error));
    TRY(check_has_tissues(&view->with_volume, error));
    const Section section = section_under(map, view);
    figure->range = map->picture->range;
    return section_paint(&section, property, options->scale, under, figure, error);
}

static bool annotate_and_draw(Map *map, View *view, const char *path, TurbidError *error) {
    const Slice *slice = map->picture->slice;
    Figure figure = map->figure;
    Markers markers = {0};
    /* An image lies in its camera's frame, and not in the scene's. */
    bool ok = is_image(slice->tally) ||
              (outline_find(view, slice, map->kinds[0], map->kinds[1], &figure, &figure.outline, error) &&
               (map->picture->options->no_optodes ||
                markers_find(view, slice, map->kinds, &figure, &markers, error)));
    figure.markers = markers.items;
    figure.marker_count = markers.count;
    const PlotOptions *options = map->picture->options;
    Contours contours = {0};
    SectionMap under = {0};
    ok = ok && contours_add(&contours, options, &figure, error) &&
         (!options->over || paint_scene(map, view, &under, &figure, error)) &&
         picture_write(&figure, path, error);
    section_map_free(&under);
    contours_free(&contours);
    markers_free(&markers);
    free(figure.outline.segments);
    return ok;
}

static Map map_of(Picture *picture, const AxisKind kinds[2], Figure figure) {
    /* The array has z before r, but z is drawn upright. */
    const size_t across = kinds[0] == AXIS_Z ? 1 : 0;
    figure.same_scale = is_length(kinds[0]) && is_length(kinds[1]);
    return (Map){picture, figure, .kinds = {kinds[across], kinds[1 - across]}};
}

double *map_values(View *view, Picture *picture, const AxisKind kinds[2], Figure *figure,
                   TurbidError *error) {
    Map map = map_of(picture, kinds, *figure);
    const bool ok = read_map(&map, view, error);
    *figure = map.figure;
    free(map.counts);
    if (ok) return map.means;
    free(map.means);
    return NULL;
}

bool map_plot(View *view, Picture *picture, const AxisKind kinds[2], Figure figure, const char *path,
              TurbidError *error) {
    /* The scale that is asked for is that of the colours. */
    if (picture->options->over) {
        figure.range = (ValueRange){0};
        figure.linear = picture->options->phase;
    }
    Map map = map_of(picture, kinds, figure);
    const bool ok = read_map(&map, view, error) && crop_to_light(&map, view, error) &&
                    (!picture->options->mirror || mirror(&map, error)) &&
                    annotate_and_draw(&map, view, path, error);
    free(map.means);
    free(map.counts);
    return ok;
}
