/* The group /importance of a result or a shard. */
#ifndef TURBID_RESULT_IMPORTANCE_FILE_H
#define TURBID_RESULT_IMPORTANCE_FILE_H

#include "h5/container.h"
#include "scene/scene.h"

/* For a scene that has its map. */
void importance_write(Container *file, const Scene *scene);
/* Gives a scene with goals its map, and checks that against its digest. */
void importance_read(Container *file, Scene *scene);

#endif
