/* A box of voxels, each of which holds a tissue or is outside, as in MCX. Each tissue is a region. */
#include "geometry/common/tissues.h"
#include "geometry/voxels/keys.h"
#include "geometry/voxels/surface.h"
#include "scene/copy.h"
#include "scene/geometry_kind.h"
#include "scene/vector.h"

#include <math.h>

static bool finish_scene(const Reader *reader, const Node *root, Scene *scene) {
    if (!reads_stored(reader)) TRY(voxels_check_default_points(root, scene, reader->error));
    return frame_turn_scene(root, scene, reader->error);
}

static void walk_voxels(Walk *walk, Geometry *geometry) {
    WALK_ARRAY(walk, geometry->tissues, geometry->tissue_count, NULL);
    WALK_ARRAY(walk, geometry->shapes, geometry->shape_count, NULL);
    geometry->volume = walk_volume(walk, geometry->volume);
}

static GeometrySizes sizes(const Geometry *geometry) {
    double edges[3];
    for (size_t axis = 0; axis < 3; axis++)
        edges[axis] = (double)geometry->size[axis] * geometry->spacing[axis];
    const double diagonal = sqrt(dot_product(edges, edges));
    bool is_closed = true;
    for (size_t i = 0; i < 6; i++) is_closed &= is_closed_wall(geometry->walls[i]);
    const double cell = sqrt(dot_product(geometry->spacing, geometry->spacing));
    /* A mirror doubles the way out. */
    return (GeometrySizes){
        .width = diagonal, .escape = is_closed ? INFINITY : 2 * diagonal, .cell = cell, .contact = cell};
}

static double faces_per_length(const Geometry *geometry, size_t region) {
    (void)region;
    return 1 / geometry->spacing[0] + 1 / geometry->spacing[1] + 1 / geometry->spacing[2];
}

/* A mirror or a periodic wall stands for more of the same. */
static void extent(const Geometry *geometry, const Axis *axis, AxisKind kind, double span[2]) {
    (void)axis;
    if (kind < AXIS_X || kind > AXIS_Z) return;
    const size_t i = kind - AXIS_X;
    for (size_t end = 0; end < 2; end++)
        if (!is_closed_wall(geometry->walls[i + 3 * end]))
            span[end] = geometry->origin[i] + (double)(end * geometry->size[i]) * geometry->spacing[i];
}

static Material material_in_voxels(const Scene *scene, const double point[3]) {
    const Geometry *geometry = &scene->geometry;
    const Material outside = {.n = geometry->n_outside};
    uint64_t voxel = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const double place = (point[axis] - geometry->origin[axis]) / geometry->spacing[axis];
        if (place <= 0 || place >= (double)geometry->size[axis]) return outside;
        voxel = voxel * geometry->size[axis] + (uint64_t)place;
    }
    const Volume *volume = geometry->volume;
    const size_t tissue = volume_tissue(volume, voxel);
    if (!tissue) return outside;
    Material material = region_material(scene, tissue - 1);
    if (!volume->mua) return material;
    material.mua = volume->mua[voxel];
    material.mus = volume->mus[voxel];
    return material;
}

static DetectorPlace place_detector(const Geometry *geometry, const Detector *detector, double inward[3]) {
    return place_on_surface(&VOXEL_SURFACE, geometry, detector, inward);
}

static Patch patch_under(const Geometry *geometry, const Detector *detector, const double inward[3]) {
    return patch_of_surface(&VOXEL_SURFACE, geometry, detector, inward);
}

/* The model's grid has one more voxel along each axis. */
static BulkBytes bulk_bytes(const Geometry *geometry) {
    const uint64_t *size = geometry->size, each = bytes_per_voxel(geometry);
    return (BulkBytes){each * size[0] * size[1] * size[2],
                       each * (size[0] + 1) * (size[1] + 1) * (size[2] + 1)};
}

static bool allocate_bulk(Geometry *geometry) {
    Volume *volume = volume_create(geometry->size[0] * geometry->size[1] * geometry->size[2]);
    geometry->volume = volume;
    if (!volume || !volume_fit_tissues(volume, geometry->tissue_count)) return false;
    if (!geometry->has_coefficients) return true;
    volume->mua = calloc(volume->voxels, sizeof(float));
    volume->mus = calloc(volume->voxels, sizeof(float));
    return volume->mua && volume->mus;
}

static BulkData bulk_data(const Geometry *geometry) {
    const Volume *volume = geometry->volume;
    if (!volume) return (BulkData){0};
    const uint64_t map_bytes = volume->voxels * sizeof(float);
    return (BulkData){
        volume->mua ? 3 : 1,
        {{volume->tissues, volume_tissue_bytes(volume)}, {volume->mua, map_bytes}, {volume->mus, map_bytes}}};
}

const GeometryKind voxels_geometry = {
    .name = "voxels",
    .has_surface = true,
    .has_top_and_bottom = true,
    .has_regions = true,
    .has_voxels = true,
    .has_labels = true,
    .keys = VOXELS_KEYS,
    .finish = voxels_finish,
    .finish_scene = finish_scene,
    .walk = walk_voxels,
    .region_count = tissue_count,
    .region_medium = tissue_medium,
    .sizes = sizes,
    .faces_per_length = faces_per_length,
    .extent = extent,
    .material_at = material_in_voxels,
    .place_detector = place_detector,
    .detector_patch = patch_under,
    .bulk_bytes = bulk_bytes,
    .allocate_bulk = allocate_bulk,
    .bulk_data = bulk_data,
};
