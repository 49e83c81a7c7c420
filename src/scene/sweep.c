#include "scene/sweep.h"

#include <stdlib.h>

Sweep *sweep_share(Sweep *sweep) {
    if (sweep) sweep->owners++;
    return sweep;
}

void sweep_release(Sweep *sweep) {
    if (!sweep || --sweep->owners) return;
    for (uint64_t i = 0; sweep->points && i < grid_points(&sweep->grid); i++) scene_free(&sweep->points[i]);
    free(sweep->points);
    grid_free(&sweep->grid);
    free(sweep);
}

uint64_t scene_points(const Scene *scene) { return scene->sweep ? grid_points(&scene->sweep->grid) : 1; }

const Scene *scene_point(const Scene *scene, uint64_t point) {
    return scene->sweep ? &scene->sweep->points[point] : scene;
}
