/* How many steps a scene's photons need. */
#ifndef TURBID_SCENE_LIFETIME_H
#define TURBID_SCENE_LIFETIME_H

#include "scene/scene.h"

/* Enough for light to be absorbed or to find its way out, and at least a million. Light that can do neither
 * within MAX_STEP_LIMIT does not raise it, so that such a run still ends. Voxels need their volume. */
uint64_t default_step_limit(const Scene *scene);

#endif
