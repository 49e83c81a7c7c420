/* The checks and defaults of detectors that need the whole scene. */
#ifndef TURBID_SCENE_DETECTOR_KEYS_H
#define TURBID_SCENE_DETECTOR_KEYS_H

#include "scene/keys.h"

/* For a scene that is not stored, after any turn from world coordinates. Gives each flat detector the
 * direction and the width's axis that were left out, and refuses one that could catch nothing where it lies.
 */
bool detectors_place(const Reader *reader, const Node *root, Scene *scene);
/* For a rectangle without `x_axis`. Within 45 degrees of z the width follows x, and while the direction has
 * no y the height follows y. For other directions those two rules disagree. */
bool detector_choose_x_axis(const Scene *scene, const Node *node, Detector *detector, TurbidError *error);

#endif
