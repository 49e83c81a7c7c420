/* The keys of a geometry. */
#include "config/number.h"
#include "geometry/voxels/keys.h"

#include <math.h>

static bool finish_layer(const Reader *reader, const Node *node, void *fields) {
    const double thickness = ((const Layer *)fields)->thickness;
    if (thickness <= MAX_LENGTH || (isinf(thickness) && !node->next)) return true;
    return refuse_node(reader->error, node_find(node, "thickness"),
                       "must be at most %s; only the last layer may be inf", real_text(MAX_LENGTH).text);
}

static const Key LAYER_KEYS[] = {
    {KEY(Layer, medium, MEDIUM_VALUE), .required = true},
    {KEY(Layer, thickness, REAL_VALUE), .required = true, .least = MIN_SIZE, .most = INFINITY},
    {0},
};

static const Record LAYER_RECORD = {LAYER_KEYS, sizeof(Layer), .on_one_line = true, .finish = finish_layer};

static bool finish_geometry(const Reader *reader, const Node *node, void *fields) {
    return ((const Geometry *)fields)->type != GEOMETRY_VOXELS || voxels_finish(reader, node, fields);
}

static bool has_fill(const void *geometry) { return ((const Geometry *)geometry)->has_fill; }
static bool has_shapes(const void *geometry) { return ((const Geometry *)geometry)->shape_count; }
static bool has_affine(const void *geometry) { return ((const Geometry *)geometry)->affine_code; }
static bool is_from_world(const void *geometry) { return ((const Geometry *)geometry)->is_from_world; }
static bool has_coefficients(const void *geometry) { return ((const Geometry *)geometry)->has_coefficients; }
static bool has_digest(const void *geometry) { return *((const Geometry *)geometry)->digest; }
static bool has_plane(const void *geometry) {
    return ((const Geometry *)geometry)->scattering_plane != PLANE_NONE;
}

#define OF_VOXELS .types = ONLY(GEOMETRY_VOXELS)

static const Key GEOMETRY_KEYS[] = {
    {KEY(Geometry, type, WORD_VALUE), .required = true, .words = GEOMETRY_NAMES},
    {KEY(Geometry, radius, REAL_VALUE), .required = true, .types = ONLY(GEOMETRY_CYLINDER), SIZE},
    {KEY(Geometry, medium, MEDIUM_VALUE), .required = true,
     .types = ONLY(GEOMETRY_INFINITE) | ONLY(GEOMETRY_CYLINDER)},
    {KEY(Geometry, n_outside, REAL_VALUE), .types = ONLY(GEOMETRY_CYLINDER) | ONLY(GEOMETRY_VOXELS),
     REFRACTIVE_INDEX},
    {KEY(Geometry, layers, RECORDS_VALUE), .required = true, .types = ONLY(GEOMETRY_LAYERS),
     .record = &LAYER_RECORD, .count_offset = offsetof(Geometry, layer_count), .most_count = MAX_LAYERS},
    {KEY(Geometry, n_above, REAL_VALUE), .types = ONLY(GEOMETRY_LAYERS), REFRACTIVE_INDEX},
    {KEY(Geometry, n_below, REAL_VALUE), .types = ONLY(GEOMETRY_LAYERS), REFRACTIVE_INDEX},
    {KEY(Geometry, size, SIZE_VALUE), OF_VOXELS},
    {KEY(Geometry, spacing, SPACING_VALUE), OF_VOXELS, SIZE},
    {KEY(Geometry, origin, POINT_VALUE), OF_VOXELS, COORDINATE},
    {"labels", &LABELS_VALUE, offsetof(Geometry, tissues), OF_VOXELS,
     .count_offset = offsetof(Geometry, tissue_count)},
    {"fill", &FILL_VALUE, offsetof(Geometry, medium), OF_VOXELS, .rival = "file", .is_written = has_fill},
    {"file", &TEXT_VALUE, OF_VOXELS, .rival = "fill", .never_written = true},
    {"dataset", &TEXT_VALUE, OF_VOXELS, .never_written = true},
    {"mua_file", &TEXT_VALUE, OF_VOXELS, .never_written = true},
    {"mua_dataset", &TEXT_VALUE, OF_VOXELS, .never_written = true},
    {"mus_file", &TEXT_VALUE, OF_VOXELS, .never_written = true},
    {"mus_dataset", &TEXT_VALUE, OF_VOXELS, .never_written = true},
    {KEY(Geometry, order, WORD_VALUE), OF_VOXELS,
     .words = (const char *const[]){"x_fastest", "z_fastest", NULL}, .never_written = true},
    {KEY(Geometry, frame, WORD_VALUE), OF_VOXELS, .words = (const char *const[]){"array", "world", NULL},
     .never_written = true},
    {KEY(Geometry, shapes, RECORDS_VALUE), OF_VOXELS, .record = &SOLID_RECORD,
     .count_offset = offsetof(Geometry, shape_count), .most_count = MAX_SHAPES, .is_written = has_shapes},
    {KEY(Geometry, walls, WALLS_VALUE), OF_VOXELS},
    {KEY(Geometry, affine, AFFINE_VALUE), OF_VOXELS, .is_written = has_affine},
    {KEY(Geometry, affine_code, COUNT_VALUE), OF_VOXELS, .most_count = INT16_MAX, .is_written = has_affine},
    {"from_world", &SWITCH_VALUE, offsetof(Geometry, is_from_world), OF_VOXELS, .is_written = is_from_world},
    {KEY(Geometry, has_coefficients, SWITCH_VALUE), OF_VOXELS, .is_written = has_coefficients},
    {KEY(Geometry, digest, DIGEST_VALUE), OF_VOXELS, .is_written = has_digest},
    {KEY(Geometry, fresnel, SWITCH_VALUE), OF_VOXELS},
    {KEY(Geometry, reentry, SWITCH_VALUE), OF_VOXELS},
    {KEY(Geometry, scattering_plane, WORD_VALUE),
     .words = (const char *const[]){"none", "yz", "xz", "xy", NULL}, .is_written = has_plane},
    {0},
};

const Record GEOMETRY_RECORD = {
    GEOMETRY_KEYS, sizeof(Geometry),
    &(const Geometry){.n_outside = 1, .n_above = 1, .n_below = 1, .fresnel = true, .reentry = true},
    .typed = true, .finish = finish_geometry};
