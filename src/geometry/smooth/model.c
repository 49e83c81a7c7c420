#include "geometry/common/builder.h"
#include "geometry/voxels/builder.h"
#include "geometry/voxels/contents.h"
#include "geometry/voxels/surface.h"
#include "scene/source_kind.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

/* What the labels say of the voxels that hold a point or touch it. */
typedef struct {
    bool has_outside, has_tissue;
    bool is_fitted; /* a smooth surface has been fitted to one of them */
} Surroundings;

static Surroundings surroundings_of(const Geometry *geometry, const double point[3]) {
    VoxelBox box;
    for (size_t axis = 0; axis < 3; axis++) {
        const double place = (point[axis] - geometry->origin[axis]) / geometry->spacing[axis];
        box.first[axis] = (int64_t)floor(place - VOXEL_ROUNDING);
        box.last[axis] = (int64_t)floor(place + VOXEL_ROUNDING);
    }
    Surroundings around = {0};
    int64_t index[3] = {box.first[0], box.first[1], box.first[2]};
    do {
        *(volume_has_tissue(geometry, index) ? &around.has_tissue : &around.has_outside) = true;
        around.is_fitted |= is_fitted_at(geometry, index, point);
    } while (next_voxel(&box, index));
    return around;
}

/* Smoothing moves a surface by up to half a voxel. A source that was outside the voxels stays outside, and
 * one that was on their face moves with the surface. */
static void follow_smoothing(const Geometry *geometry, SourcePlacement *placement) {
    const Surroundings around = surroundings_of(geometry, placement->position);
    if (!around.is_fitted || !around.has_outside) return;
    const double reach = sqrt(dot_product(geometry->spacing, geometry->spacing));
    if (!placement->is_point) placement->back_up = reach;
    if (!around.has_tissue && !voxels_tissue_at(geometry, placement->position)) return;
    const double distance =
        placement->source->spread == SPREAD_ISOTROPIC
            ? INFINITY
            : VOXEL_SURFACE.nearest_entry(geometry, placement->position, placement->direction, reach);
    if (isfinite(distance)) {
        for (size_t axis = 0; axis < 3; axis++)
            placement->position[axis] += distance * placement->direction[axis];
        return;
    }
    const SurfacePoint nearest = VOXEL_SURFACE.nearest_point(geometry, placement->position);
    if (nearest.is_near) memcpy(placement->position, nearest.point, sizeof nearest.point);
}

static void place_source(const Geometry *geometry, SourcePlacement *placement) {
    if (!placement->source->starts_in_voxel && !placement->source->kind->has_depth)
        follow_smoothing(geometry, placement);
    voxels_builder.place_source(geometry, placement);
}

static bool build_model(GeometryBuild *build, void *model) { return voxels_builder.build(build, model); }

const GeometryBuilder smooth_builder = {.place_source = place_source, .build = build_model};
