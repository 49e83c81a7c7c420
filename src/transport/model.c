#include "base/pages.h"
#include "scene/phase.h"
#include "scene/reach.h"
#include "transport/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Lighter packets always play roulette, which keeps weights clear of the slow subnormal numbers. */
static const Roulette LAST_ROULETTE = {0x1p-70, 0.125};

void *builder_add(Builder *builder, Offset *offset, uint64_t count, uint64_t size) {
    Model *model = builder->model;
    const uint64_t start = model->data_bytes, bytes = (count * size / 8 + 1) * 8;
    char *grown = realloc(model->data, start + bytes);
    if (!grown) {
        error_set(builder->error, TURBID_FAILED, "out of memory");
        return NULL;
    }
    model->data = grown;
    model->data_bytes += bytes;
    *offset = start;
    pages_prefer_huge(grown + start, bytes);
    return memset(grown + start, 0, bytes);
}

static double steps_in_region(const Scene *scene, size_t region) {
    const Geometry *geometry = &scene->geometry;
    const Medium *medium = scene_region_medium(scene, region);
    const double lifetime = 10 + 5 * medium->mus / fmax(medium->mua, 1 / ENDLESS);
    if (geometry->type == GEOMETRY_INFINITE) return lifetime;
    if (geometry->type == GEOMETRY_CYLINDER) return fmin(lifetime, 1 + 2 * geometry->radius * medium->mus);
    const double penetration =
        1 / sqrt(fmax(3 * medium->mua * (medium->mua + medium->mus * (1 - medium_mean_cosine(medium))),
                      1 / ENDLESS));
    return fmin(lifetime, 1 + 2 * fmin(geometry->layers[region].thickness, 2 * penetration) * medium->mus);
}

uint32_t round_steps_for(double steps_between_events) {
    return (uint32_t)fmin(sqrt(3 * steps_between_events), MAX_ROUND_STEPS);
}

static uint32_t round_steps(const Scene *scene) {
    const size_t regions = scene_region_count(scene);
    double between_events = 0;
    for (size_t i = 0; i < regions; i++)
        between_events += fmin(steps_in_region(scene, i), 200) / (double)regions;
    return round_steps_for(between_events);
}

bool model_build(const Scene *scene, Model *model, TurbidError *error) {
    const Reach reach = scene_reach(scene);
    /* A roulette that every packet survives would leave it as light as before, for ever. */
    const bool plays =
        scene->roulette.threshold > LAST_ROULETTE.threshold && (float)scene->roulette.survival < 1;
    const Roulette roulette = plays ? scene->roulette : LAST_ROULETTE;
    const double path_limit = fmin(scene->time_limit * scene_light_speed(scene), reach.longest_path);
    const bool has_voxels = scene->geometry.type == GEOMETRY_VOXELS;
    *model = (Model){
        .features = {scene->geometry.type, path_limit < ENDLESS && !has_voxels ? LEVEL_TIMED : LEVEL_PLAIN},
        .seed = scene->seed,
        .roulette_threshold = (float)roulette.threshold,
        .roulette_survival = (float)roulette.survival,
        .step_limit = (uint32_t)scene->step_limit,
        .round_steps = has_voxels ? 0 : round_steps(scene),
        .path_limit = (float)fmin(path_limit, ENDLESS),
        .hops_grow = reach.hops_grow,
        .first_hop = (float)fmin(reach.first_hop, ENDLESS)};
    Builder builder = {.scene = scene, .model = model, .error = error};
    const bool ok = add_sources(&builder) && add_regions(&builder) && add_phases(&builder) &&
                    (!has_voxels || add_voxels(&builder)) && add_tallies(&builder) && add_rois(&builder);
    memcpy(model->anchor, builder.anchor, sizeof model->anchor);
    return ok;
}

void model_free(Model *model) {
    free(model->data);
    *model = (Model){0};
}
