#include "scene/optode.h"

#include "scene/source.h"
#include "scene/source_kind.h"
#include "scene/turn.h"

#include <string.h>

static Optode of_source(const Source *source) {
    Optode optode = {source->name[0] ? source->name : "source", true, .snap = source->snap};
    source_center(source, optode.position);
    if (!source->kind->lacks_direction) unit_vector(source->direction, optode.direction);
    return optode;
}

static Optode of_detector(const Detector *detector) {
    Optode optode = {detector->name, false, .snap = detector->snap};
    memcpy(optode.position, detector->position, sizeof optode.position);
    if (!is_zero_vector(detector->direction)) unit_vector(detector->direction, optode.direction);
    return optode;
}

Optode scene_optode(const Scene *scene, size_t index) {
    Optode optode = index < scene->source_count ? of_source(&scene->sources[index])
                                                : of_detector(&scene->detectors[index - scene->source_count]);
    const Turn turn = scene_turn(scene);
    turn_to_world(&turn, optode.position);
    turn_to_world(&turn, optode.direction);
    return optode;
}
