/* A mesh of tetrahedra, each of which holds a tissue or is outside, as in MMC. Each tissue is a region. */
#include "geometry/common/tissues.h"
#include "geometry/mesh/keys.h"
#include "geometry/mesh/surface.h"
#include "geometry/mesh/tables.h"
#include "scene/copy.h"
#include "scene/vector.h"

#include <math.h>

/* As a share of the bounding box's diagonal: no detector that is farther off the surface is in contact. */
static const double CONTACT_SHARE = 1.0 / 200;

static void walk_mesh(Walk *walk, Geometry *geometry) {
    WALK_ARRAY(walk, geometry->tissues, geometry->tissue_count, NULL);
    geometry->volume = walk_volume(walk, geometry->volume);
}

static GeometrySizes sizes(const Geometry *geometry) {
    double edges[3];
    difference(geometry->bounds[1], geometry->bounds[0], edges);
    const double diagonal = sqrt(dot_product(edges, edges));
    return (GeometrySizes){diagonal, diagonal, geometry->longest_edge, CONTACT_SHARE * diagonal};
}

/* By Cauchy's formula for the mean chord. */
static double faces_per_length(const Geometry *geometry, size_t region) {
    const RegionMeasures *measures = geometry->volume ? &mesh_tables(geometry)->regions[region + 1] : NULL;
    return measures && measures->volume > 0 ? measures->face_area / (4 * measures->volume) : 0;
}

static void extent(const Geometry *geometry, const Axis *axis, AxisKind kind, double span[2]) {
    (void)axis;
    for (size_t end = 0; end < 2 && kind >= AXIS_X && kind <= AXIS_Z; end++)
        span[end] = geometry->bounds[end][kind - AXIS_X];
}

static Material material_in_mesh(const Scene *scene, const double point[3]) {
    uint32_t element;
    if (!mesh_element_at(&scene->geometry, point, &element))
        return (Material){.n = scene->geometry.n_outside};
    return region_material(scene, volume_tissue(scene->geometry.volume, element) - 1);
}

static DetectorPlace place_detector(const Geometry *geometry, const Detector *detector, double inward[3]) {
    return place_on_surface(&MESH_SURFACE, geometry, detector, inward);
}

static Patch patch_under(const Geometry *geometry, const Detector *detector, const double inward[3]) {
    Patch patch = patch_of_surface(&MESH_SURFACE, geometry, detector, inward);
    const double rounding = 4 * mesh_tables(geometry)->model.rounding;
    patch.least_depth -= rounding;
    patch.greatest_depth += rounding;
    return patch;
}

/* The kernel's tables belong to the scene, whose host searches them too. */
static BulkBytes bulk_bytes(const Geometry *geometry) {
    const uint64_t each =
        sizeof(uint32_t[4]) + tissue_width(geometry->tissue_count) + TABLE_BYTES_PER_ELEMENT;
    return (BulkBytes){.in_scene = geometry->node_count * sizeof(double[3]) + geometry->element_count * each};
}

static bool allocate_bulk(Geometry *geometry) {
    Volume *volume = geometry->volume = volume_create(geometry->element_count);
    if (!volume || !volume_fit_tissues(volume, geometry->tissue_count)) return false;
    volume->mesh = (Mesh){.node_count = geometry->node_count, .element_count = geometry->element_count};
    return mesh_allocate(&volume->mesh);
}

static BulkData bulk_data(const Geometry *geometry) {
    const Volume *volume = geometry->volume;
    if (!volume) return (BulkData){0};
    const Mesh *mesh = &volume->mesh;
    return (BulkData){3,
                      {{volume->tissues, volume_tissue_bytes(volume)},
                       {mesh->nodes, mesh->node_count * sizeof *mesh->nodes},
                       {mesh->elements, mesh->element_count * sizeof *mesh->elements}}};
}

const GeometryKind mesh_geometry = {
    .name = "mesh",
    .has_surface = true,
    .has_top_and_bottom = true,
    .has_regions = true,
    .has_labels = true,
    .has_mesh = true,
    .keys = MESH_KEYS,
    .finish = mesh_finish,
    .walk = walk_mesh,
    .region_count = tissue_count,
    .region_medium = tissue_medium,
    .sizes = sizes,
    .faces_per_length = faces_per_length,
    .extent = extent,
    .material_at = material_in_mesh,
    .element_at = mesh_element_at,
    .place_detector = place_detector,
    .find_feet = mesh_find_feet,
    .detector_patch = patch_under,
    .bulk_bytes = bulk_bytes,
    .allocate_bulk = allocate_bulk,
    .bulk_data = bulk_data,
    .finish_bulk = mesh_finish_bulk,
};
