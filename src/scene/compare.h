/* What the points of a sweep must have in common, so that their results form arrays. */
#ifndef TURBID_SCENE_COMPARE_H
#define TURBID_SCENE_COMPARE_H

#include "scene/scene.h"

/* Names the first such thing in which two scenes differ; NULL if there is none. */
const char *scenes_difference(const Scene *one, const Scene *other);

#endif
