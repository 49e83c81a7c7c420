/* Which points of a sweep share their paths: those whose scenes differ only in their media's mua, or in
 * the mus of a scene that scales (scaling.h). */
#ifndef TURBID_SCENE_SHARING_H
#define TURBID_SCENE_SHARING_H

#include "scene/keys.h"
#include "scene/sweep.h"

/* Sets the sweep's `shared` from its points. If none can share, it no longer reuses paths. */
bool sharing_find(Sweep *sweep, TurbidError *error);

/* A stored scene has the key `shared_places` unless just the axes that sweep a mua are shared, each whole.
 * `node` is its value, or NULL. */
bool sharing_read(const Node *node, Sweep *sweep, TurbidError *error);
bool has_shared_places(const void *scene);
void sharing_write(Writer *writer, const Key *key, const void *scene);

/* Gives a scene with maps a volume of its own, in which each voxel has the mua of its medium. */
bool take_mua_from_media(Scene *scene, TurbidError *error);

#endif
