#include "load/ambiguity.h"

#include "geometry/voxels/keys.h"
#include "scene/source.h"

#include <math.h>

/* In radians: a source that is turned by less lies as it was meant to. */
static const double LEAST_TURN = 1e-3;
/* In voxels: an affine in single precision places a face no better. */
static const double ROUNDING = 1e-3;

static const Node *entry_of(const Node *root, const char *map, const char *name) {
    return node_find(node_find(root, map), name);
}

static void mark_scattering(const Scene *scene, bool *scatters) {
    const Volume *volume = scene->geometry.volume;
    const bool has_map = volume && volume->mus;
    for (size_t i = 0; i < scene_region_count(scene); i++)
        scatters[i] = !has_map && scene_region_medium(scene, i)->mus > 0;
    for (uint64_t i = 0; has_map && i < volume->voxels; i++)
        if (volume->mus[i] > 0 && volume_tissue(volume, i)) scatters[volume_tissue(volume, i) - 1] = true;
}

/* An index other than the default, of a medium in the geometry or of the outside; or NULL. */
static const Node *other_index(const Node *root, const Scene *scene) {
    const Geometry *geometry = &scene->geometry;
    for (size_t i = 0; i < scene_region_count(scene); i++) {
        const Medium *medium = scene_region_medium(scene, i);
        if (medium->n != 1) return node_find(entry_of(root, "media", medium->name), "n");
    }
    if (geometry->n_outside != 1) return entry_of(root, "geometry", "n_outside");
    if (geometry->n_above != 1) return entry_of(root, "geometry", "n_above");
    return geometry->n_below != 1 ? entry_of(root, "geometry", "n_below") : NULL;
}

/* A clear medium without `n` is air, but one that scatters has more likely lost its index. */
static bool check_indices(const Node *root, const Scene *scene, TurbidError *error) {
    const Node *other = other_index(root, scene);
    bool scatters[MAX_TISSUES] = {false}, is_marked = false;
    for (size_t i = 0; other && i < scene_region_count(scene); i++) {
        const Node *medium = entry_of(root, "media", scene_region_medium(scene, i)->name);
        if (node_find(medium, "n")) continue;
        if (!is_marked) mark_scattering(scene, scatters);
        is_marked = true;
        if (scatters[i])
            return refuse_node(error, medium,
                               "this medium scatters and has no 'n', but '%s' has %s = %.40s; give it its "
                               "refractive index, or 'n: 1' if it has that of air",
                               other->parent->key, other->key, other->text);
    }
    return true;
}

/* Whether the point 0 lies outside the box along this axis, or in the outer half of its outermost voxels. */
static bool is_at_rim(const Geometry *geometry, size_t axis) {
    const double place = -geometry->origin[axis] / geometry->spacing[axis],
                 size = (double)geometry->size[axis];
    return fmin(place, size - place) <= (size > 1 ? 0.5 : 0) + ROUNDING;
}

/* The point 0 is a fair default within the box or on a face, but the default origin makes it a corner. */
static bool is_on_edge(const Geometry *geometry) {
    return is_at_rim(geometry, 0) + is_at_rim(geometry, 1) + is_at_rim(geometry, 2) > 1;
}

static bool runs_along_face(const Geometry *geometry, const Source *source) {
    const Turn turn = frame_turn(geometry);
    double direction[3];
    unit_vector(source->direction, direction);
    for (size_t i = 0; i < 3 && source->spread != SPREAD_ISOTROPIC; i++) {
        const double *axis = turn.axes[i];
        if (is_at_rim(geometry, i) &&
            fabs(axis[0] * direction[0] + axis[1] * direction[1] + axis[2] * direction[2]) < LEAST_TURN)
            return true;
    }
    return false;
}

static bool refuse_default_point(const Geometry *geometry, const Node *node, const char *key,
                                 const char *fault, TurbidError *error) {
    const Turn turn = frame_turn(geometry);
    double middle[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        const double half = i < 2 ? (double)geometry->size[i] * geometry->spacing[i] / 2 : 0;
        for (size_t j = 0; j < 3; j++) middle[j] += (geometry->origin[i] + half) * turn.axes[i][j];
    }
    return refuse_node(error, node,
                       "there is no '%s', and the default [0, 0, 0] %s; give one, such as '%s: [%.7g, %.7g, "
                       "%.7g]' for the middle of a face",
                       key, fault, key, middle[0], middle[1], middle[2]);
}

#define ON_EDGE "lies on a corner or an edge of the box of voxels, or beyond one"

static bool check_position(const Geometry *geometry, const Source *source, const Node *node,
                           TurbidError *error) {
    if (geometry->type != GEOMETRY_VOXELS || node_find(node, "position")) return true;
    if (is_on_edge(geometry)) return refuse_default_point(geometry, node, "position", ON_EDGE, error);
    return !runs_along_face(geometry, source) ||
           refuse_default_point(geometry, node, "position",
                                "sends the light along a face of the box of voxels, not into it", error);
}

static bool has_source_on_z_axis(const Scene *scene) {
    for (size_t i = 0; i < scene->source_count; i++)
        if (scene->sources[i].position[0] == 0 && scene->sources[i].position[1] == 0) return true;
    return false;
}

static double distance_to_far_corner(const Geometry *geometry) {
    double distance = 0;
    for (size_t i = 0; i < 3; i++) {
        const double low = geometry->origin[i], high = low + (double)geometry->size[i] * geometry->spacing[i];
        distance = hypot(distance, fmax(fabs(low), fabs(high)));
    }
    return distance;
}

/* The same holds for the centres of rings and shells, and for a detector that does not span the box, unless
 * the light was put there too. */
static bool check_other_points(const Node *root, const Scene *scene, TurbidError *error) {
    const Geometry *geometry = &scene->geometry;
    if (geometry->type != GEOMETRY_VOXELS || !is_on_edge(geometry) || has_source_on_z_axis(scene))
        return true;
    for (size_t i = 0; i < scene->detector_count; i++) {
        const Node *node = entry_of(root, "detectors", scene->detectors[i].name);
        if (!node_find(node, "position") && scene->detectors[i].radius <= distance_to_far_corner(geometry))
            return refuse_default_point(geometry, node, "position", ON_EDGE, error);
    }
    for (size_t i = 0; i < scene->tally_count; i++)
        for (AxisKind kind = AXIS_R; kind <= AXIS_RADIUS; kind++) {
            const Node *axis = node_find(entry_of(root, "tallies", scene->tallies[i].name), AXIS_NAMES[kind]);
            if (axis && !node_find(axis, "center"))
                return refuse_default_point(geometry, axis, "center", ON_EDGE, error);
        }
    return true;
}

static bool has_oblique_order(const NumberTable *orders) {
    for (size_t i = 0; i < orders->rows; i++)
        if (orders->values[i * ORDER_COLUMNS + ORDER_THETA] != 0) return true;
    return false;
}

/* Tilting from +z or -z towards the azimuth a turns the axes of source_frame by a, and from -z also mirrors
 * them, however slight the tilt. Says whether that would change the light. */
static bool jumps_with_tilt(const Source *source) {
    const double *direction = source->direction, tilt = hypot(direction[0], direction[1]);
    if (tilt == 0 || tilt > fabs(direction[2]) || !is_zero_vector(source->x_axis)) return false;
    const bool keeps_axes = fabs(direction[1]) / tilt < LEAST_TURN,
               swaps_axes = fabs(direction[0]) / tilt < LEAST_TURN;
    if (keeps_axes && direction[0] > 0 && direction[2] > 0) return false;
    if (source->type == SOURCE_GRATING) return has_oblique_order(&source->orders);
    if (source->width == 0 && source->height == 0) return source->azimuth_to - source->azimuth_from < 360;
    if (source->pattern.rows || source->fringes.depth != 0) return true;
    const bool is_square = source->width == source->height && source->columns == source->rows;
    return !keeps_axes && !(swaps_axes && is_square);
}

static bool check_tilt(const Source *source, const Node *node, TurbidError *error) {
    if (!jumps_with_tilt(source)) return true;
    const bool has_width = source->width != 0 || source->height != 0;
    return refuse_node(error, node_find(node, "direction"),
                       "this tilt from the z axis would swap, turn or mirror the source's %s; say which way "
                       "%s points with 'x_axis', such as 'x_axis: [1, 0, 0]'%s",
                       has_width ? "width and height" : "azimuths", has_width ? "the width" : "azimuth 0",
                       has_width ? ", or give 'edge_1' and 'edge_2'" : "");
}

bool ambiguity_check(const Reader *reader, const Node *root, const Scene *scene) {
    TurbidError *error = reader->error;
    if (!check_indices(root, scene, error)) return false;
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++) {
        const Node *node =
            *source->name ? entry_of(root, "sources", source->name) : node_find(root, "source");
        if (!check_position(&scene->geometry, source, node, error) || !check_tilt(source, node, error))
            return false;
    }
    return check_other_points(root, scene, error);
}
