#include "geometry/layers/model.h"

#include "geometry/common/builder.h"
#include "lanes/lanes.h"
#include "scene/phase.h"
#include "scene/source.h"

#include <math.h>

static double total_thickness(const Geometry *geometry) { return layer_top(geometry, geometry->layer_count); }

/* Only a shape with edges of its own can lie partly in the layers. */
static uint32_t sides_beyond(const Geometry *geometry, const Source *source, double z) {
    double line[3];
    source_line(source, line);
    const double half_height =
        fabs(line[2]) / 2 + (fabs(source->edge_1[2]) + fabs(source->edge_2[2]) + fabs(source->edge_3[2])) / 2;
    if (z + half_height <= 0) return LOW_SIDE(2);
    return z - half_height >= total_thickness(geometry) ? HIGH_SIDE(2) : 0;
}

static void place_source(const Geometry *geometry, SourcePlacement *placement) {
    double *position = placement->position;
    const double *direction = placement->direction;
    placement->beyond = sides_beyond(geometry, placement->source, position[2]);
    if (!placement->is_parallel || !(placement->is_point || placement->beyond)) return;
    const bool is_above = position[2] < 0;
    const double face = is_above ? 0 : total_thickness(geometry);
    if (!(is_above ? direction[2] > 0 : position[2] > face && direction[2] < 0)) return;
    const double distance = (face - position[2]) / direction[2];
    for (size_t i = 0; i < 2; i++) position[i] += distance * direction[i];
    position[2] = face;
    placement->path = distance * (is_above ? geometry->n_above : geometry->n_below);
}

static void place_anchor(const Geometry *geometry, double anchor[3]) {
    anchor[2] = fmin(fmax(anchor[2], 0), total_thickness(geometry));
}

/* The layer's thickness, or two penetration depths 1 / sqrt(3 mua (mua + musp)) if that is less. */
static double depth(const Scene *scene, size_t layer) {
    const Medium *medium = scene_region_medium(scene, layer);
    const double attenuation = medium->mua + medium->mus * (1 - medium_mean_cosine(medium));
    const double penetration = 1 / sqrt(fmax(3 * medium->mua * attenuation, 1 / ENDLESS));
    return fmin(scene->geometry.layers[layer].thickness, 2 * penetration);
}

static bool add_faces(GeometryBuild *build, LayersModel *model) {
    const Geometry *geometry = &build->scene->geometry;
    const size_t stride = look_up_room(geometry->layer_count + 2);
    TRY(shared_arena_renew(&build->arrays, build->error));
    float *origins =
        arena_add(&build->arrays->arena, &model->origins, 3 * stride, sizeof(float), build->error);
    if (!origins) return false;
    model->tops = model->origins + stride * sizeof(float);
    model->bottoms = model->tops + stride * sizeof(float);
    float *tops = origins + stride, *bottoms = tops + stride;
    const double anchor = build->anchor[2];
    double top = 0;
    for (size_t region = 1; region <= geometry->layer_count; region++) {
        const double thickness = geometry->layers[region - 1].thickness;
        const double origin = anchor > top && anchor - top < thickness ? anchor : top;
        origins[region] = (float)(origin - anchor);
        tops[region] = (float)(top - origin);
        bottoms[region] = (float)fmin(top - origin + thickness, ENDLESS);
        top += thickness;
    }
    return true;
}

static bool build_model(GeometryBuild *build, void *model) {
    const Geometry *geometry = &build->scene->geometry;
    ((LayersModel *)model)->layer_count = (uint32_t)geometry->layer_count;
    build->n_outside = geometry->n_above;
    build->n_below = geometry->n_below;
    build->steps_between_events = mean_steps_in_regions(build->scene, depth);
    return add_faces(build, model);
}

const GeometryBuilder layers_builder = {
    .place_source = place_source, .place_anchor = place_anchor, .build = build_model};
