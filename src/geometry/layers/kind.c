/* Plane layers, stacked from z = 0 towards +z, as in MCML. Each layer is a region. */
#include "config/number.h"
#include "scene/copy.h"
#include "scene/detector.h"
#include "scene/geometry_kind.h"
#include "scene/keys.h"

#include <math.h>

/* Rounding moves the bottom, a sum of thicknesses, by less than this share of its depth. */
static const double CONTACT_TOLERANCE = 1e-9;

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

static const Key KEYS[] = {
    {KEY(Geometry, layers, RECORDS_VALUE), .required = true, .record = &LAYER_RECORD,
     .count_offset = offsetof(Geometry, layer_count), .most_count = MAX_LAYERS},
    {KEY(Geometry, n_above, REAL_VALUE), REFRACTIVE_INDEX},
    {KEY(Geometry, n_below, REAL_VALUE), REFRACTIVE_INDEX},
    {0},
};

static void walk_layers(Walk *walk, Geometry *geometry) {
    WALK_ARRAY(walk, geometry->layers, geometry->layer_count, NULL);
}

static size_t region_count(const Geometry *geometry) { return geometry->layer_count; }
static size_t region_medium(const Geometry *geometry, size_t region) {
    return geometry->layers[region].medium;
}
static double depth_of(const Geometry *geometry) { return layer_top(geometry, geometry->layer_count); }

static GeometrySizes sizes(const Geometry *geometry) {
    const double depth = depth_of(geometry);
    return (GeometrySizes){.width = isfinite(depth) ? depth : layer_top(geometry, geometry->layer_count - 1),
                           .escape = depth};
}

static double faces_per_length(const Geometry *geometry, size_t region) {
    return 1 / geometry->layers[region].thickness;
}

static void extent(const Geometry *geometry, const Axis *axis, AxisKind kind, double span[2]) {
    (void)axis;
    if (kind != AXIS_Z) return;
    span[0] = 0;
    span[1] = depth_of(geometry);
}

static Material material_in_layers(const Scene *scene, const double point[3]) {
    const Geometry *geometry = &scene->geometry;
    if (point[2] <= 0) return (Material){.n = geometry->n_above};
    double bottom = 0;
    for (size_t i = 0; i < geometry->layer_count; i++) {
        bottom += geometry->layers[i].thickness;
        if (point[2] < bottom) return region_material(scene, i);
    }
    return (Material){.n = geometry->n_below};
}

static DetectorPlace place_detector(const Geometry *geometry, const Detector *detector, double inward[3]) {
    const double z = detector->position[2], depth = depth_of(geometry);
    const bool is_at_top = z <= depth / 2;
    inward[2] = is_at_top ? 1 : -1;
    return is_at_top ? detector_place_at_height(-z, 0)
                     : detector_place_at_height(z - depth, CONTACT_TOLERANCE * depth);
}

static bool find_feet(const Geometry *geometry, Foot *feet, size_t count) {
    const double depth = depth_of(geometry);
    for (Foot *foot = feet; foot < feet + count; foot++) {
        const bool is_at_top = foot->position[2] <= depth / 2;
        for (size_t axis = 0; axis < 2; axis++) foot->point[axis] = foot->position[axis];
        foot->point[2] = is_at_top ? 0 : depth;
        foot->inward[2] = is_at_top ? 1 : -1;
    }
    return true;
}

const GeometryKind layers_geometry = {
    .name = "layers",
    .has_surface = true,
    .has_top_and_bottom = true,
    .has_regions = true,
    .has_layers = true,
    .keys = KEYS,
    .walk = walk_layers,
    .region_count = region_count,
    .region_medium = region_medium,
    .sizes = sizes,
    .faces_per_length = faces_per_length,
    .extent = extent,
    .material_at = material_in_layers,
    .place_detector = place_detector,
    .find_feet = find_feet,
};
