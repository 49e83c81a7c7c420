/* The checks and defaults of detectors that need the whole scene. */
#ifndef TURBID_SCENE_DETECTOR_KEYS_H
#define TURBID_SCENE_DETECTOR_KEYS_H

#include "scene/keys.h"

/* For a scene that is not stored, after any turn from world coordinates. Gives each flat detector the
 * direction and the width's axis that were left out, and refuses one that could catch nothing where it lies.
 */
bool detectors_place(const Reader *reader, const Node *root, Scene *scene);

#endif
