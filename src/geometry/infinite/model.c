#include "geometry/infinite/model.h"

#include "geometry/common/builder.h"

#include <math.h>

static double depth(const Scene *scene, size_t region) {
    (void)scene, (void)region;
    return INFINITY;
}

static bool build_model(GeometryBuild *build, void *model) {
    (void)model;
    build->n_outside = scene_region_medium(build->scene, 0)->n;
    build->steps_between_events = mean_steps_in_regions(build->scene, depth);
    return true;
}

const GeometryBuilder infinite_builder = {.build = build_model};
