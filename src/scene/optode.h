/* Sources and detectors, as summaries and pictures show them. */
#ifndef TURBID_SCENE_OPTODE_H
#define TURBID_SCENE_OPTODE_H

#include "scene/scene.h"

/* In the coordinates that the scene was given in. */
typedef struct {
    const char *name; /* borrowed from the scene */
    bool is_source;
    double position[3];  /* of its centre */
    double direction[3]; /* a unit vector, or zero if it has none */
    Snap snap;
} Optode;

/* The sources come first. */
static inline size_t optode_count(const Scene *scene) { return scene->source_count + scene->detector_count; }
Optode scene_optode(const Scene *scene, size_t index);

#endif
