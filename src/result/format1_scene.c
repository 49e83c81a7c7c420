/* Frozen: see format1.h. */
#include "result/format1.h"

#include "scene/geometry_kind.h"

#include <math.h>

/* On layers a detector read the nearer face, however far away it was. Elsewhere it was a ball. */
static void place_detector(const Geometry *geometry, Detector *detector) {
    const bool is_flat = geometry_has_layers(geometry);
    double depth = 0;
    for (size_t i = 0; is_flat && i < geometry->layer_count; i++) depth += geometry->layers[i].thickness;
    const bool is_above = detector->position[2] <= depth / 2;
    detector->shape = is_flat ? DETECTOR_FLAT : DETECTOR_BALL;
    detector->direction[0] = detector->direction[1] = detector->direction[2] = 0;
    if (!is_flat) return;
    detector->position[2] = is_above ? 0 : depth;
    detector->direction[2] = is_above ? 1 : -1;
}

/* A region held only what its tally did. */
static void clip_roi(const Tally *tally, Roi *roi) {
    static const AxisKind AXES[] = {AXIS_TIME, AXIS_X, AXIS_Y, AXIS_Z, AXIS_R, AXIS_RADIUS, AXIS_ANGLE};
    for (const AxisKind *kind = AXES; kind < AXES + sizeof AXES / sizeof *AXES; kind++) {
        const Axis *axis = &tally->axes[*kind];
        const double from = fmax(roi->from[*kind], axis->from), to = fmin(roi->to[*kind], axis->to);
        if (!axis->bins || from >= to) continue;
        roi->from[*kind] = from;
        roi->to[*kind] = to;
    }
}

/* `frame: world` left no trace but the origin. That of 0, 0, 0 is also the default, and so proves
 * nothing. */
static bool was_turned(const Scene *scene) {
    const Geometry *geometry = &scene->geometry;
    const double(*affine)[4] = geometry->affine, mm = scene->units == UNITS_MM ? 1 : 10;
    bool turns = false, is_moved = false;
    for (size_t i = 0; geometry->affine_code && i < 3; i++) {
        const double length =
            sqrt(affine[0][i] * affine[0][i] + affine[1][i] * affine[1][i] + affine[2][i] * affine[2][i]);
        const double center = affine[0][i] / length * (affine[0][3] / mm) +
                              affine[1][i] / length * (affine[1][3] / mm) +
                              affine[2][i] / length * (affine[2][3] / mm);
        if (geometry->origin[i] != center - geometry->spacing[i] / 2) return false;
        turns |= affine[i][i] / length != 1;
        is_moved |= geometry->origin[i] != 0;
    }
    return turns && is_moved;
}

void format1_complete_scene(Scene *scene) {
    Geometry *geometry = &scene->geometry;
    if (geometry_has_voxels(geometry)) {
        geometry->reentry = false;
        geometry->is_from_world = was_turned(scene);
    }
    for (size_t i = 0; i < scene->detector_count; i++) place_detector(geometry, &scene->detectors[i]);
    for (size_t i = 0; i < scene->roi_count; i++)
        clip_roi(&scene->tallies[scene->rois[i].tally], &scene->rois[i]);
}
