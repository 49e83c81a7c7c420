#include "geometry/common/builder.h"
#include "geometry/mesh/surface.h"
#include "geometry/mesh/tables.h"
#include "scene/source_kind.h"

#include <math.h>

static void place_source(const Geometry *geometry, SourcePlacement *placement) {
    const Source *source = placement->source;
    if (source->entry == ENTRY_DIRECT || source->kind->has_depth) return;
    const double rounding = mesh_tables(geometry)->model.rounding;
    for (size_t axis = 0; axis < 3; axis++) {
        if (source->position[axis] <= geometry->bounds[0][axis] + rounding)
            placement->beyond |= LOW_SIDE(axis);
        if (source->position[axis] >= geometry->bounds[1][axis] - rounding)
            placement->beyond |= HIGH_SIDE(axis);
    }
    if (mesh_tables(geometry)->has_voids) let_beam_dip(&MESH_SURFACE, geometry, rounding, placement);
}

/* The faces crossed and the collisions between two surfaces, by Cauchy's formula for the mean chord: 4 volume
 * / area. */
static double steps_between_surfaces(const Scene *scene, const MeshTables *tables) {
    double steps = 0, area = 0;
    for (size_t i = 0; i < scene_region_count(scene); i++) {
        const RegionMeasures *region = &tables->regions[i + 1];
        steps += region->face_area + 4 * region->volume * scene_region_medium(scene, i)->mus;
        area += region->surface_area;
    }
    return fmax(1, steps / area);
}

static bool build_model(GeometryBuild *build, void *model) {
    const Geometry *geometry = &build->scene->geometry;
    const MeshTables *tables = mesh_tables(geometry);
    shared_arena_release(build->arrays);
    build->arrays = shared_arena_share(tables->arrays);
    MeshModel *mesh = model;
    *mesh = tables->model;
    for (size_t axis = 0; axis < 3; axis++)
        mesh->center[axis] = (float)(tables->center[axis] - build->anchor[axis]);
    mesh->refracts = geometry->fresnel;
    build->n_outside = geometry->n_outside;
    build->steps_between_events = steps_between_surfaces(build->scene, tables);
    build->ignores_indices = !geometry->fresnel;
    build->has_voids = tables->has_voids && geometry->reentry;
    return true;
}

const GeometryBuilder mesh_builder = {.place_source = place_source, .build = build_model};
