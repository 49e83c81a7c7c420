/* Copying and freeing scenes. Both follow one walk over what a scene owns, so neither can miss a part alone.
 */
#ifndef TURBID_SCENE_COPY_H
#define TURBID_SCENE_COPY_H

#include "base/error.h"
#include "scene/scene.h"

/* The copy shares the volume, the tables and the sweep, which never change. It has no `quanta`, since those
 * describe a result's sums. After a failure it is zeroed. */
bool scene_copy(const Scene *scene, Scene *copy, TurbidError *error);

typedef struct Walk Walk;

/* For GeometryKind.walk. Each frees its part, or in a copy replaces it with the copy's own, and returns what
 * the field is then to hold. `visit` is NULL, or walks what one item owns. */
void *walk_array(Walk *walk, void *items, size_t count, size_t size, void (*visit)(Walk *walk, void *item));
Volume *walk_volume(Walk *walk, Volume *volume);
#define WALK_ARRAY(walk, items, count, visit)                                                                \
    ((items) = walk_array(walk, items, count, sizeof *(items), visit))

#endif
