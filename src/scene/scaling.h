/* Scenes with no length of their own but the mean free path. Dividing mus and mua by s then multiplies every
 * path's lengths and times by s, and leaves its chance and its weight as they were. */
#ifndef TURBID_SCENE_SCALING_H
#define TURBID_SCENE_SCALING_H

#include "scene/scene.h"

/* The kernel scores up to so many scales at once, and numbers their counters in 32 bits. */
enum { MOST_SCALES_AT_ONCE = 16 };

/* The medium of such a scene, whose paths then serve any mus; NULL for any other scene. */
Medium *scaling_medium(const Scene *scene);

#endif
