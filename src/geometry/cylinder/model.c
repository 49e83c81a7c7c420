#include "geometry/cylinder/model.h"

#include "geometry/common/builder.h"
#include "geometry/cylinder/cylinder.h"

#include <math.h>

/* How far a ray from outside travels to the cylinder; 0 if it starts inside or misses. */
static double distance_to_cylinder(double radius, const double from[3], const double direction[3]) {
    const double excess = cylinder_point_excess(radius, from);
    const double inward = -(from[0] * direction[0] + from[1] * direction[1]);
    const double moment = from[0] * direction[1] - from[1] * direction[0];
    const double across = direction[0] * direction[0] + direction[1] * direction[1];
    const double discriminant = across * radius * radius - moment * moment;
    return excess > 0 && inward > 0 && discriminant > 0 ? excess / (inward + sqrt(discriminant)) : 0;
}

static void place_source(const Geometry *geometry, SourcePlacement *placement) {
    if (!placement->is_point || !placement->is_parallel) return;
    const double distance =
        distance_to_cylinder(cylinder_radius(geometry), placement->position, placement->direction);
    for (size_t i = 0; i < 3; i++) placement->position[i] += distance * placement->direction[i];
    placement->path = distance * geometry->n_outside;
}

static double depth(const Scene *scene, size_t region) {
    (void)region;
    return cylinder_radius(&scene->geometry);
}

static bool build_model(GeometryBuild *build, void *model) {
    const Geometry *geometry = &build->scene->geometry;
    const double *anchor = build->anchor;
    *(CylinderModel *)model = (CylinderModel){
        .anchor = {(float)anchor[0], (float)anchor[1]},
        .anchor_excess =
            build->anchor_is_on_surface ? 0 : (float)cylinder_point_excess(cylinder_radius(geometry), anchor),
        .radius = (float)cylinder_radius(geometry),
        .is_matched = (float)geometry->n_outside == (float)scene_region_medium(build->scene, 0)->n};
    build->n_outside = geometry->n_outside;
    build->steps_between_events = mean_steps_in_regions(build->scene, depth);
    return true;
}

const GeometryBuilder cylinder_builder = {.place_source = place_source, .build = build_model};
