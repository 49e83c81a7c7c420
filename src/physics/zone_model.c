#include "physics/builder.h"
#include "tally/layout.h"

#include <math.h>

/* An exit counts where its voxel does, so it is moved this share of a voxel inwards. */
static const double INSET = 1e-3;

static bool is_on_face(const Axis *axis, double place) {
    const double index = (place - axis->from) / (axis->to - axis->from) * (double)axis->bins;
    return index <= 0 || index >= (double)axis->bins || fabs(index - nearbyint(index)) < 1e-9;
}

/* Such a zone needs only the voxel of a hop, which the quicker kernels have. */
static bool has_whole_voxels(const Tally *tally, const Zone *zone) {
    bool is_whole = tally->on_voxels && !is_on_surface(tally->quantity);
    for (AxisKind kind = AXIS_X; is_whole && kind <= AXIS_Z; kind++)
        is_whole = is_on_face(&tally->axes[kind], zone->from[kind]) &&
                   is_on_face(&tally->axes[kind], zone->to[kind]);
    return is_whole;
}

/* A bound that lies around all voxels needs no test. */
static void add_bound(const Builder *builder, const Zone *zone, AxisKind kind, ZoneModel *model) {
    const Tally *tally = &builder->scene->tallies[zone->tally];
    const Axis *axis = &tally->axes[kind];
    const bool is_linear = kind >= AXIS_X && kind <= AXIS_Z;
    const double from = zone->from[kind], to = zone->to[kind];
    if (!axis->bins || (tally->on_voxels && is_linear && from <= axis->from && to >= axis->to)) return;
    const double start = is_linear ? builder->anchor[kind - AXIS_X] : 0;
    const double scale = kind == AXIS_TIME ? scene_light_speed(builder->scene) : 1;
    BoundModel *bound = &model->bounds[model->bound_count++];
    *bound = (BoundModel){{.kind = kind}, (float)((from - start) * scale), (float)((to - start) * scale)};
    for (size_t i = 0; i < 3; i++) bound->axis.center[i] = (float)(axis->center[i] - builder->anchor[i]);
    const bool is_along_paths =
        builder->scene->geometry.type == GEOMETRY_VOXELS && !is_on_surface(tally->quantity);
    if (is_along_paths && kind != AXIS_TIME && !model->has_whole_voxels)
        require_level(builder->model, LEVEL_RICH);
}

static ZoneModel zone_model(const Builder *builder, const Layout *layout, size_t index) {
    const Scene *scene = builder->scene;
    const Geometry *geometry = &scene->geometry;
    const Zone *zone = &scene->zones[index];
    const Tally *tally = &scene->tallies[zone->tally];
    ZoneModel model = {.quantity = tally->quantity,
                       .first_counter =
                           layout->zones + index * (scene->separate_sources ? scene->source_count : 1),
                       .counts_per_unit = (float)(1 / layout->zone_quanta[index])};
    model.has_whole_voxels = has_whole_voxels(tally, zone);
    if (tally->on_voxels)
        model.inset =
            (float)(INSET * fmin(geometry->spacing[0], fmin(geometry->spacing[1], geometry->spacing[2])));
    for (uint32_t i = 0; i < geometry->tissue_count; i++)
        if (geometry->tissues[i].label == zone->label) model.region = i + 1;
    for (AxisKind kind = AXIS_TIME; kind <= AXIS_ANGLE; kind++) add_bound(builder, zone, kind, &model);
    return model;
}

bool add_zones(Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    ZoneModel *zones = builder_add(builder, &model->zones, scene->zone_count, sizeof *zones);
    if (!zones || !scene->zone_count) return zones != NULL;
    const Layout layout = layout_of(scene);
    for (size_t on_surface = 0; on_surface < 2; on_surface++) {
        model->path_zones = model->zone_count;
        for (size_t i = 0; i < scene->zone_count; i++)
            if (is_on_surface(scene->tallies[scene->zones[i].tally].quantity) == on_surface)
                zones[model->zone_count++] = zone_model(builder, &layout, i);
    }
    return true;
}
