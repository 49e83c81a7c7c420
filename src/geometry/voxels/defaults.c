/* A box of voxels has its corner at [0, 0, 0] by default, and so has a position that is left out. Light that
 * starts there mostly misses the box, so such scenes are refused. */
#include "geometry/voxels/keys.h"

#include "scene/source.h"

#include <math.h>

/* In radians: light that is closer than this to a face runs along it. */
static const double LEAST_TURN = 1e-3;
/* In voxels: an affine in single precision places a face no better. */
static const double ROUNDING = 1e-3;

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
    if (node_find(node, "position") || source->values.rows) return true;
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
    if (!is_on_edge(geometry) || has_source_on_z_axis(scene)) return true;
    for (size_t i = 0; i < scene->detector_count; i++) {
        const Node *node = node_find(node_find(root, "detectors"), scene->detectors[i].name);
        if (!node_find(node, "position") && scene->detectors[i].radius <= distance_to_far_corner(geometry))
            return refuse_default_point(geometry, node, "position", ON_EDGE, error);
    }
    for (size_t i = 0; i < scene->tally_count; i++)
        for (AxisKind kind = AXIS_R; kind <= AXIS_RADIUS; kind++) {
            const Node *axis =
                node_find(node_find(node_find(root, "tallies"), scene->tallies[i].name), AXIS_NAMES[kind]);
            if (axis && !node_find(axis, "center"))
                return refuse_default_point(geometry, axis, "center", ON_EDGE, error);
        }
    return true;
}

bool voxels_check_default_points(const Node *root, const Scene *scene, TurbidError *error) {
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++)
        TRY(check_position(&scene->geometry, source, source_node(root, source), error));
    return check_other_points(root, scene, error);
}
