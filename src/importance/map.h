/* Works out the importance map for a scene's goals. */
#ifndef TURBID_IMPORTANCE_MAP_H
#define TURBID_IMPORTANCE_MAP_H

#include "base/error.h"
#include "scene/scene.h"

/* For a scene with goals; voxels need their volume. The map has the same bits on every machine, and does not
 * depend on the seed or the count of photons. The caller releases it; NULL on failure. */
ImportanceMap *importance_map_compute(const Scene *scene, TurbidError *error);

#endif
