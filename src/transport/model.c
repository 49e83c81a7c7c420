#include "geometry/kinds.h"
#include "scene/fluorescence.h"
#include "scene/reach.h"
#include "transport/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE_BUILDER(name) extern const GeometryBuilder name##_builder;
EACH_GEOMETRY(DECLARE_BUILDER)
#define BUILDER_ADDRESS(name) &name##_builder,
static const GeometryBuilder *const GEOMETRY_BUILDERS[] = {EACH_GEOMETRY(BUILDER_ADDRESS)};

/* Lighter packets always play roulette, which keeps weights clear of the slow subnormal numbers. */
static const Roulette LAST_ROULETTE = {0x1p-70, 0.125};

static void set_limits(const Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    /* A roulette that every packet survives would leave it as light as before, for ever. */
    const bool plays =
        scene->roulette.threshold > LAST_ROULETTE.threshold && (float)scene->roulette.survival < 1;
    const Roulette roulette = plays ? scene->roulette : LAST_ROULETTE;
    model->roulette_threshold = (float)roulette.threshold;
    model->roulette_survival = (float)roulette.survival;
    model->splits = has_families(scene);
    model->step_limit = (uint32_t)scene->step_limit;

    const Reach reach = scene_reach(scene);
    const double path_limit = fmin(scene->time_limit * scene_light_speed(scene), reach.longest_path);
    model->path_limit = (float)fmin(path_limit, ENDLESS);
    model->hops_grow = reach.hops_grow;
    model->first_hop = (float)fmin(reach.first_hop, ENDLESS);
    if (path_limit < ENDLESS) require_feature(builder, FEATURE_OPTICAL_PATH);
}

/* A packet that meets a surface waits half a round on average, and the end of a round costs about 1.5 steps.
 * With m steps between such events, rounds of sqrt(3 m) steps make the sum of both least. */
static uint32_t round_steps(double steps_between_events) {
    return (uint32_t)fmin(sqrt(3 * steps_between_events), MAX_ROUND_STEPS);
}

static bool add_geometry(const Builder *builder, ModelCache *cache) {
    Model *model = builder->model;
    GeometryBuild build = {.scene = builder->scene,
                           .anchor_is_on_surface = builder->anchor_is_on_surface,
                           .error = builder->error};
    memcpy(build.anchor, model->anchor, sizeof build.anchor);
    if (cache->geometry_index != model->geometry_index) model_cache_free(cache);
    build.arrays = cache->arrays;
    const bool is_built = builder->geometry->build(&build, &model->geometry);
    *cache = (ModelCache){model->geometry_index, build.arrays};
    if (!is_built) {
        model_cache_free(cache);
        return false;
    }
    model->geometry_arrays = shared_arena_share(build.arrays);
    model->geometry.data = build.arrays ? build.arrays->arena.data : NULL;
    model->round_steps = round_steps(build.steps_between_events);
    model->hop_deposits = build.hop_deposits;
    model->has_voids = build.has_voids;
    model->ignores_indices = build.ignores_indices;
    if (build.has_cell_optics) require_feature(builder, FEATURE_CELL_OPTICS);
    return add_regions(builder, &build);
}

static Builder start_model(const Scene *scene, Model *model, TurbidError *error) {
    *model = (Model){.seed = scene->seed, .geometry_index = geometry_index(&scene->geometry)};
    Builder builder = {scene, GEOMETRY_BUILDERS[model->geometry_index], model, .error = error};
    set_anchor(&builder);
    return builder;
}

bool model_build_cached(const Scene *scene, ModelCache *cache, Model *model, TurbidError *error) {
    const Builder builder = start_model(scene, model, error);
    set_limits(&builder);
    TRY(add_sources(&builder));
    TRY(add_geometry(&builder, cache));
    TRY(add_phases(&builder));
    TRY(add_polarisation(&builder));
    TRY(add_tallies(&builder));
    TRY(add_rois(&builder));
    TRY(add_fluorescence(&builder));
    choose_hop_deposits(&builder);
    TRY(add_windows(&builder));
    if (scene->records) keep_paths(&builder, true);
    return true;
}

bool model_build(const Scene *scene, Model *model, TurbidError *error) {
    ModelCache cache = {0};
    const bool ok = model_build_cached(scene, &cache, model, error);
    model_cache_free(&cache);
    return ok;
}

void model_anchor(const Scene *scene, double anchor[3]) {
    Model model;
    start_model(scene, &model, NULL);
    memcpy(anchor, model.anchor, sizeof model.anchor);
}

void model_free(Model *model) {
    free(model->arena.data);
    shared_arena_release(model->geometry_arrays);
    *model = (Model){0};
}

void model_cache_free(ModelCache *cache) {
    shared_arena_release(cache->arrays);
    *cache = (ModelCache){0};
}
