/* A box of voxels, each of which holds a tissue or is outside, as in MCX. Each tissue is a region. */
#include "geometry/common/tissues.h"
#include "geometry/voxels/contents.h"
#include "geometry/voxels/feet.h"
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

static DetectorPlace place_detector(const Geometry *geometry, const Detector *detector, double inward[3]) {
    return place_on_surface(&VOXEL_SURFACE, geometry, detector, inward);
}

static Patch patch_under(const Geometry *geometry, const Detector *detector, const double inward[3]) {
    return patch_of_surface(&VOXEL_SURFACE, geometry, detector, inward);
}

/* The model's grid has one more voxel along each axis, and with cuts a Link for each. */
static BulkBytes bulk_bytes(const Geometry *geometry) {
    const uint64_t *size = geometry->size, each = bytes_per_voxel(geometry);
    const uint64_t words = geometry->cut_words * sizeof(uint32_t),
                   in_model = each + (geometry->cut_voxels ? sizeof(Link) : 0);
    return (BulkBytes){each * size[0] * size[1] * size[2] + geometry->cut_voxels * sizeof(CutVoxel) + words,
                       in_model * (size[0] + 1) * (size[1] + 1) * (size[2] + 1) + words};
}

static bool allocate_bulk(Geometry *geometry) {
    Volume *volume = volume_create(geometry->size[0] * geometry->size[1] * geometry->size[2]);
    geometry->volume = volume;
    if (!volume || !volume_fit_tissues(volume, geometry->tissue_count)) return false;
    volume->cuts = (Cuts){.voxel_count = geometry->cut_voxels, .word_count = geometry->cut_words};
    if (!cuts_allocate(&volume->cuts)) return false;
    if (!geometry->has_coefficients) return true;
    volume->mua = calloc(volume->voxels, sizeof(float));
    volume->mus = calloc(volume->voxels, sizeof(float));
    return volume->mua && volume->mus;
}

static BulkData bulk_data(const Geometry *geometry) {
    const Volume *volume = geometry->volume;
    if (!volume) return (BulkData){0};
    const uint64_t map_bytes = volume->voxels * sizeof(float);
    const Cuts *cuts = &volume->cuts;
    BulkData data = {1, {{volume->tissues, volume_tissue_bytes(volume)}}};
    if (volume->mua) {
        data.arrays[data.count++] = (BulkArray){volume->mua, map_bytes};
        data.arrays[data.count++] = (BulkArray){volume->mus, map_bytes};
    }
    if (cuts->voxel_count) {
        data.arrays[data.count++] = (BulkArray){cuts->voxels, cuts->voxel_count * sizeof *cuts->voxels};
        data.arrays[data.count++] = (BulkArray){cuts->words, cuts->word_count * sizeof *cuts->words};
    }
    return data;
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
    .material_at = voxels_material_at,
    .visit_parts = voxel_visit_parts,
    .place_detector = place_detector,
    .find_feet = voxels_find_feet,
    .detector_patch = patch_under,
    .bulk_bytes = bulk_bytes,
    .allocate_bulk = allocate_bulk,
    .bulk_data = bulk_data,
    .finish_bulk = voxels_check_cuts,
};
