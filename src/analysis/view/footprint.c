#include "analysis/view/footprint.h"

#include "scene/beam.h"
#include "scene/detector.h"
#include "scene/source.h"
#include "scene/turn.h"

#include <math.h>

static Footprint of_source(const Source *source) {
    const Beam beam = beam_of(source, 1);
    Footprint shape = {.is_round = beam.shape != SHAPE_EDGES};
    /* The mean of r^2 in a Gaussian beam is half the square of its waist. */
    const double radius = beam.shape == SHAPE_RING ? sqrt((double)(beam.least_square + beam.square_range))
                          : beam.shape == SHAPE_GAUSSIAN ? sqrt(2 * (double)beam.square_range)
                                                         : 0;
    for (size_t side = 0; side < (shape.is_round ? 2 : 3); side++)
        for (size_t i = 0; i < 3; i++)
            shape.halves[side][i] =
                shape.is_round ? radius * (double)beam.frame[side][i] : (double)beam.edges[side][i] / 2;
    return shape;
}

static Footprint of_detector(const Detector *detector) {
    const double radius = detector->radius;
    if (detector->shape == DETECTOR_BALL) return (Footprint){{{radius}, {0, radius}, {0, 0, radius}}, true};
    Footprint shape = {.is_round = radius > 0};
    if (is_zero_vector(detector->direction)) return shape;
    double frame[3][3];
    detector_frame(detector, frame);
    const double sizes[2] = {radius + detector->width / 2, radius + detector->height / 2};
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < 3; i++) shape.halves[side][i] = sizes[side] * frame[side][i];
    return shape;
}

Footprint footprint_of(const Scene *scene, size_t optode) {
    Footprint shape = optode < scene->source_count
                          ? of_source(&scene->sources[optode])
                          : of_detector(&scene->detectors[optode - scene->source_count]);
    const Turn turn = scene_turn(scene);
    for (size_t side = 0; side < 3; side++) turn_to_world(&turn, shape.halves[side]);
    return shape;
}

double footprint_reach(const Footprint *footprint, size_t axis) {
    double reach = 0;
    for (size_t side = 0; side < 3; side++) {
        const double half = footprint->halves[side][axis];
        reach = footprint->is_round ? hypot(reach, half) : reach + fabs(half);
    }
    return reach;
}
