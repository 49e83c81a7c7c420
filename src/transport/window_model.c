#include "importance/map.h"
#include "transport/bank.h"
#include "transport/builder.h"

#include <math.h>

/* No packet is split to less than the inverse of this, which keeps weights far above the quanta of the sums.
 */
static const float MOST_IMPORTANCE = 0x1p40f;

/* The kernel's coordinate is the map's, less `start`, times `unit`. */
static bool add_axis(const Builder *builder, const ImportanceMap *map, MapAxis kind, double start,
                     double unit) {
    MapAxisModel *axis = &builder->model->windows.axes[kind];
    axis->count = map->cells[kind];
    if (axis->count == 1) return true;
    const double *edges = map->edges[kind], step = (edges[axis->count] - edges[0]) / MAP_STEPS;
    axis->scale = (float)(1 / (step * unit));
    axis->offset = (float)((start - edges[0]) / step);
    uint8_t *cells = builder_add(builder, &axis->cells, MAP_STEPS + sizeof(uint32_t), 1);
    if (!cells) return false;
    for (uint32_t i = 0, cell = 0; i < MAP_STEPS; i++) {
        while (cell + 1 < axis->count && edges[cell + 1] <= edges[0] + (i + 0.5) * step) cell++;
        cells[i] = (uint8_t)cell;
    }
    return true;
}

static bool add_map(const Builder *builder, const ImportanceMap *map) {
    Model *model = builder->model;
    const double *anchor = model->anchor;
    model->windows =
        (WindowModel){.center = {(float)(map->center[0] - anchor[0]), (float)(map->center[1] - anchor[1])},
                      .most_lead = (float)fmin(map->most_lead, ENDLESS),
                      .bank_depth = bank_depth(model->inner_regions),
                      .is_radial = map->is_radial,
                      .keeps_lineages = model->windows.keeps_lineages};
    if (map->most_round_steps && model->round_steps > map->most_round_steps)
        model->round_steps = map->most_round_steps;
    if (map->cells[MAP_TIME] > 1) require_feature(builder, FEATURE_OPTICAL_PATH);
    model->windows.axes[MAP_SOURCE].count = map->cells[MAP_SOURCE];
    TRY(add_axis(builder, map, MAP_TIME, 0, scene_light_speed(builder->scene)));
    TRY(add_axis(builder, map, MAP_X, map->is_radial ? 0 : anchor[0], 1));
    TRY(add_axis(builder, map, MAP_Y, anchor[1], 1));
    TRY(add_axis(builder, map, MAP_Z, anchor[2], 1));
    const size_t count = importance_map_size(map);
    float *importances = builder_add(builder, &model->windows.importances, count, sizeof *importances);
    if (!importances) return false;
    /* The least keeps products with weights clear of the slow subnormal numbers. */
    for (size_t i = 0; i < count; i++)
        importances[i] = fminf(fmaxf(map->values[i], 1 / MOST_IMPORTANCE), MOST_IMPORTANCE);
    return true;
}

bool add_windows(const Builder *builder) {
    if (!builder->model->splits) return true;
    require_feature(builder, FEATURE_SPLITS);
    builder->model->windows.keeps_lineages = builder->model->replayed_tallies > 0;
    if (!builder->scene->importance.goal_count) return true;
    ImportanceMap *map = importance_map_share(builder->scene->importance.map);
    if (!map) map = importance_map_compute(builder->scene, builder->error);
    const bool ok = map && add_map(builder, map);
    importance_map_release(map);
    return ok;
}
