#include "scene/turn.h"

#include <math.h>

/* In radians. An affine in float32 cannot tell a smaller tilt from none. */
static const double LEAST_TILT = 1e-6;

Turn turn_of_affine(const Geometry *geometry) {
    const double(*affine)[4] = geometry->affine;
    Turn turn;
    for (size_t i = 0; i < 3; i++) {
        const double length =
            sqrt(affine[0][i] * affine[0][i] + affine[1][i] * affine[1][i] + affine[2][i] * affine[2][i]);
        for (size_t j = 0; j < 3; j++) turn.axes[i][j] = affine[j][i] / length;
    }
    return turn;
}

Turn frame_turn(const Geometry *geometry) {
    return geometry->frame == FRAME_WORLD ? turn_of_affine(geometry) : NO_TURN;
}

Turn scene_turn(const Scene *scene) {
    return scene->geometry.is_from_world ? turn_of_affine(&scene->geometry) : NO_TURN;
}

void turn_to_array(const Turn *turn, double vector[3]) {
    const double x = vector[0], y = vector[1], z = vector[2];
    /* Adding 0 leaves no negative zero. */
    for (size_t i = 0; i < 3; i++)
        vector[i] = turn->axes[i][0] * x + turn->axes[i][1] * y + turn->axes[i][2] * z + 0.0;
}

void turn_to_world(const Turn *turn, double vector[3]) {
    const double x = vector[0], y = vector[1], z = vector[2];
    for (size_t i = 0; i < 3; i++)
        vector[i] = turn->axes[0][i] * x + turn->axes[1][i] * y + turn->axes[2][i] * z + 0.0;
}

Heading turn_heading(const Turn *turn, size_t array_axis) {
    static const size_t ORDERS[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    size_t axis = array_axis;
    double best = 0;
    for (size_t i = 0; i < 6; i++) {
        double fit = 0;
        for (size_t j = 0; j < 3; j++) fit += fabs(turn->axes[j][ORDERS[i][j]]);
        if (fit > best) axis = ORDERS[i][array_axis];
        best = fmax(best, fit);
    }
    return (Heading){axis, turn->axes[array_axis][axis] < 0};
}

bool turn_is_oblique(const Turn *turn) {
    size_t entries = 0;
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++) entries += fabs(turn->axes[i][j]) > LEAST_TILT;
    return entries > 3;
}

ShownAxis shown_axis(const Scene *scene, const Tally *tally, AxisKind kind) {
    static const char *const INDICES[] = {"voxel_i", "voxel_j", "voxel_k"};
    const Axis *axis = &tally->axes[kind];
    if (!tally->on_voxels || kind < AXIS_X || kind > AXIS_Z)
        return (ShownAxis){axis_name(scene, kind), kind, *axis, false};
    const Turn turn = scene_turn(scene);
    if (turn_is_oblique(&turn))
        return (ShownAxis){INDICES[kind - AXIS_X],
                           kind,
                           {.bins = axis->bins, .from = -0.5, .to = (double)axis->bins - 0.5},
                           true};
    const Heading heading = turn_heading(&turn, kind - AXIS_X);
    const Axis reversed = {.bins = axis->bins, .from = 0.0 - axis->from, .to = 0.0 - axis->to};
    kind = (AxisKind)(AXIS_X + heading.axis);
    return (ShownAxis){AXIS_NAMES[kind], kind, heading.is_reversed ? reversed : *axis, false};
}
