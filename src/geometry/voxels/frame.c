/* `frame: world`. The kernel's axes are the array's, so what the scene places in the world is turned to them.
 */
#include "geometry/voxels/keys.h"

#include "scene/source_kind.h"

#include <math.h>
#include <string.h>

/* An affine in float32 is square to about 1e-7; scanners write fewer digits. */
static const double SQUARENESS = 1e-4;

static double column_product(const Geometry *geometry, size_t i, size_t j) {
    const double(*affine)[4] = geometry->affine;
    return affine[0][i] * affine[0][j] + affine[1][i] * affine[1][j] + affine[2][i] * affine[2][j];
}

bool frame_place_volume(const Reader *reader, const Node *node, Geometry *geometry) {
    if (geometry->frame != FRAME_WORLD) return true;
    const Node *frame = node_find(node, "frame");
    if (!geometry->affine_code)
        return refuse_node(reader->error, frame, "this needs a NIfTI file with an affine");
    if (node_find(node, "origin"))
        return refuse_node(reader->error, frame, "the affine gives the origin; remove 'origin'");
    const double mm = scene_so_far(reader)->units == UNITS_MM ? 1 : 10;
    for (size_t i = 0; i < 3; i++) {
        const double length = sqrt(column_product(geometry, i, i)), spacing = geometry->spacing[i] * mm;
        if (fabs(length - spacing) > SQUARENESS * spacing)
            return refuse_node(reader->error, frame,
                               "along %c the affine's voxels are %g mm, but the spacing is %g mm", "xyz"[i],
                               length, spacing);
        if (fabs(column_product(geometry, i, (i + 1) % 3)) >
            SQUARENESS * spacing * geometry->spacing[(i + 1) % 3] * mm)
            return refuse_node(reader->error, frame, "the affine has a shear; resample the volume");
        geometry->origin[i] = geometry->affine[i][3] / mm;
    }
    const Turn turn = frame_turn(geometry);
    turn_to_array(&turn, geometry->origin);
    for (size_t i = 0; i < 3; i++) geometry->origin[i] -= geometry->spacing[i] / 2;
    if (turn.axes[0][0] == 1 && turn.axes[1][1] == 1 && turn.axes[2][2] == 1) geometry->frame = FRAME_ARRAY;
    return true;
}

#define TURNED "with 'frame: world' and an affine that turns or flips the axes, "

static bool turn_source(const Turn *turn, Source *source, const Node *node, TurbidError *error) {
    if (source->width != 0 || source->height != 0)
        return refuse_node(error, node,
                           TURNED "give a source 'edge_1' and 'edge_2', not 'width' and 'height'");
    if (source->azimuth_to - source->azimuth_from < 360)
        return refuse_node(error, node, TURNED "a source cannot be a sector");
    if (source->orders.rows) return refuse_node(error, node, TURNED "a source cannot be a grating");
    if (!source->kind->lacks_direction) turn_to_array(turn, source->direction);
    double *vectors[] = {source->position, source->end,    source->edge_1,
                         source->edge_2,   source->edge_3, source->x_axis};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) turn_to_array(turn, vectors[i]);
    return true;
}

static bool turn_tally(const Turn *turn, Tally *tally, const Node *node, TurbidError *error) {
    const Axis *axes = tally->axes;
    if (is_image(tally)) {
        turn_to_array(turn, tally->camera.position);
        turn_to_array(turn, tally->camera.direction);
        turn_to_array(turn, tally->camera.x_axis);
        return true;
    }
    if (axes[AXIS_R].bins || axes[AXIS_SPATIAL_FREQUENCY].bins ||
        (!tally->on_voxels && (axes[AXIS_X].bins || axes[AXIS_Y].bins || axes[AXIS_Z].bins)))
        return refuse_node(
            error, node, TURNED "the tally '%s' cannot lie along x, y or z; use 'grid: voxels'", tally->name);
    turn_to_array(turn, tally->axes[AXIS_RADIUS].center);
    return true;
}

/* A wall is named after the world's axis that lies nearest to its normal. */
static void turn_walls(const Turn *turn, Wall walls[6]) {
    Wall given[6];
    memcpy(given, walls, sizeof given);
    for (size_t i = 0; i < 3; i++) {
        const Heading heading = turn_heading(turn, i);
        walls[i] = given[heading.axis + (heading.is_reversed ? 3 : 0)];
        walls[i + 3] = given[heading.axis + (heading.is_reversed ? 0 : 3)];
    }
}

bool frame_turn_scene(const Node *node, Scene *scene, TurbidError *error) {
    if (scene->geometry.frame != FRAME_WORLD) return true;
    const Turn turn = frame_turn(&scene->geometry);
    scene->geometry.frame = FRAME_ARRAY;
    scene->geometry.is_from_world = true;
    turn_walls(&turn, scene->geometry.walls);
    const Node *frame = node_find(node_find(node, "geometry"), "frame");
    for (size_t i = 0; i < scene->detector_count; i++) {
        Detector *detector = &scene->detectors[i];
        turn_to_array(&turn, detector->position);
        turn_to_array(&turn, detector->direction);
        turn_to_array(&turn, detector->x_axis);
    }
    for (size_t i = 0; i < scene->source_count; i++)
        if (!turn_source(&turn, &scene->sources[i], frame, error)) return false;
    for (size_t i = 0; i < scene->tally_count; i++)
        if (!turn_tally(&turn, &scene->tallies[i], frame, error)) return false;
    return true;
}
