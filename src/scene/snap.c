#include "scene/snap.h"

#include "scene/conflicts.h"
#include "scene/keys.h"
#include "scene/source.h"
#include "scene/source_kind.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

bool snap_finish(const Reader *reader, const Node *node, Snap *snap) {
    snap->is_done = node_find(node, "snapped_by");
    return !snap->is_wanted || scene_so_far(reader)->geometry.kind->has_surface ||
           refuse_node(reader->error, node_find(node, "snap"), "%s", conflict_text(INFINITE_WITH_SNAP).chars);
}

static bool take_foot(const Foot *foot, const Node *node, Snap *snap, TurbidError *error) {
    *snap = (Snap){.is_done = true, .distance = sqrt(squared_distance(foot->point, foot->position))};
    return !is_zero_vector(foot->inward) ||
           refuse_node(error, node_find(node, "snap"),
                       "no point of the outer surface is nearest: the position lies on a cylinder's axis, or "
                       "no tissue borders on the outside");
}

/* Gives a vector the same parts in the second frame as it had in the first. */
static void carry_vector(double from[3][3], double to[3][3], double vector[3]) {
    const double parts[3] = {dot_product(vector, from[0]), dot_product(vector, from[1]),
                             dot_product(vector, from[2])};
    for (size_t axis = 0; axis < 3; axis++)
        vector[axis] = 0 + parts[0] * to[0][axis] + parts[1] * to[1][axis] + parts[2] * to[2][axis];
}

/* It turns as a rigid body, and its width stays as near as it can to where it pointed. */
static void turn_source(Source *source, const double inward[3], double line[3]) {
    double before[3][3], after[3][3], across[3];
    source_frame(source, before);
    memcpy(after[2], inward, sizeof after[2]);
    cross_product(inward, before[0], across);
    unit_vector(dot_product(across, across) < 1e-12 ? before[1] : across, after[1]);
    cross_product(after[1], after[2], after[0]);
    double *vectors[] = {line, source->edge_1, source->edge_2, source->edge_3};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) carry_vector(before, after, vectors[i]);
    memcpy(source->direction, inward, sizeof source->direction);
    const bool has_width = has_azimuths(source) || !is_zero_vector(source->x_axis);
    for (size_t axis = 0; axis < 3 && has_width; axis++) source->x_axis[axis] = 0 + after[0][axis];
}

static void move_source(Source *source, const Foot *foot) {
    double line[3];
    source_line(source, line);
    if (!source->kind->lacks_direction) turn_source(source, foot->inward, line);
    for (size_t axis = 0; axis < 3; axis++) {
        source->position[axis] = foot->point[axis] - line[axis] / 2;
        if (source->kind->has_end) source->end[axis] = foot->point[axis] + line[axis] / 2;
    }
}

static size_t list_positions(const Scene *scene, Foot *feet) {
    size_t count = 0;
    for (size_t i = 0; i < scene->source_count; i++)
        if (scene->sources[i].snap.is_wanted) source_center(&scene->sources[i], feet[count++].position);
    for (size_t i = 0; i < scene->detector_count; i++)
        if (scene->detectors[i].snap.is_wanted)
            memcpy(feet[count++].position, scene->detectors[i].position, sizeof feet->position);
    return count;
}

bool optodes_snap(const Node *root, Scene *scene, TurbidError *error) {
    Foot feet[MAX_SOURCES + MAX_DETECTORS] = {0};
    const size_t count = list_positions(scene, feet);
    if (!count) return true;
    if (!scene->geometry.kind->find_feet(&scene->geometry, feet, count)) return fail(error, "out of memory");
    const Foot *foot = feet;
    for (Source *source = scene->sources; source < scene->sources + scene->source_count; source++) {
        if (!source->snap.is_wanted) continue;
        TRY(take_foot(foot, source_node(root, source), &source->snap, error));
        move_source(source, foot++);
    }
    for (size_t i = 0; i < scene->detector_count; i++) {
        Detector *detector = &scene->detectors[i];
        if (!detector->snap.is_wanted) continue;
        TRY(take_foot(foot, node_find(node_find(root, "detectors"), detector->name), &detector->snap, error));
        memcpy(detector->position, foot++->point, sizeof detector->position);
    }
    return true;
}
