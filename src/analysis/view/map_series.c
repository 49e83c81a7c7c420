#include "analysis/view/map_series.h"

#include "result/aim.h"
#include "scene/geometry_kind.h"

#include <math.h>

/* A picture is searched for its greatest value, so all the bins must be quick to visit. */
enum { MOST_BINS_IN_PLANE = 512, MOST_BINS_IN_SPACE = 160, MOST_TIME_BINS = 64 };

/* Its bins are as narrow as the narrowest cell, if that takes no more than `most`. */
static Axis even_axis(const double *edges, uint32_t cells, double most) {
    const double length = edges[cells] - edges[0];
    double narrowest = length;
    for (uint32_t i = 0; i < cells; i++) narrowest = fmin(narrowest, edges[i + 1] - edges[i]);
    return (Axis){
        .bins = (uint64_t)fmin(round(length / narrowest), most), .from = edges[0], .to = edges[cells]};
}

Series map_series(const Scene *scene) {
    const ImportanceMap *map = scene->importance.map;
    const Geometry *geometry = &scene->geometry;
    Tally tally = {.name = MAP_SERIES_NAME,
                   .quantity = QUANTITY_FLUENCE,
                   .on_voxels = geometry_has_voxels(geometry) && !map->is_radial};
    if (map->cells[MAP_SOURCE] > 1)
        tally.axes[AXIS_SOURCE] =
            (Axis){.bins = map->cells[MAP_SOURCE], .from = -0.5, .to = map->cells[MAP_SOURCE] - 0.5};
    const double most = map->cells[MAP_Y] > 1 ? MOST_BINS_IN_SPACE : MOST_BINS_IN_PLANE;
    for (MapAxis axis = MAP_TIME; axis < MAP_AXES; axis++)
        if (map->cells[axis] > 1)
            tally.axes[map_axis_kind(map, axis)] =
                even_axis(map->edges[axis], map->cells[axis], axis == MAP_TIME ? MOST_TIME_BINS : most);
    for (size_t i = 0; tally.on_voxels && i < 3; i++) {
        const double from = geometry->origin[i], length = (double)geometry->size[i] * geometry->spacing[i];
        tally.axes[AXIS_X + i] = (Axis){.bins = geometry->size[i], .from = from, .to = from + length};
    }
    return (Series){tally, .name = MAP_SERIES_NAME, .quantity = "importance", .is_map = true};
}

/* The first and the last cell go on for ever. */
static size_t cell_at(const double *edges, uint32_t cells, double position) {
    size_t low = 0;
    for (size_t high = cells; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(edges[middle] <= position ? &low : &high) = middle;
    }
    return low;
}

void map_series_read(const Scene *scene, const Series *series, Range bins, double *values, double *errors) {
    const ImportanceMap *map = scene->importance.map;
    const Axis *axes = series->tally.axes;
    for (uint64_t bin = bins.first; bin < bins.end; bin++) {
        uint64_t index[AXIS_KINDS] = {0}, rest = bin;
        for (size_t kind = AXIS_KINDS; kind-- > 0;) {
            if (!axes[kind].bins) continue;
            index[kind] = rest % axes[kind].bins;
            rest /= axes[kind].bins;
        }
        size_t cell = index[AXIS_SOURCE];
        for (MapAxis axis = MAP_TIME; axis < MAP_AXES; axis++) {
            const AxisKind kind = map_axis_kind(map, axis);
            if (map->cells[axis] > 1)
                cell = cell * map->cells[axis] +
                       cell_at(map->edges[axis], map->cells[axis], axis_center(&axes[kind], index[kind]));
        }
        *values++ = map->values[cell];
        *errors++ = NAN;
    }
}
