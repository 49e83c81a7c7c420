/* The group /volume of a result. */
#ifndef TURBID_RESULT_VOXELS_H
#define TURBID_RESULT_VOXELS_H

#include "h5/container.h"
#include "scene/scene.h"

#define VOLUME_GROUP "/volume"
#define VOLUME_LABELS VOLUME_GROUP "/labels"
#define VOLUME_MUA VOLUME_GROUP "/mua"
#define VOLUME_MUS VOLUME_GROUP "/mus"
#define VOLUME_CUTS VOLUME_GROUP "/cuts"
#define VOLUME_CUT_VOXELS VOLUME_CUTS "/voxels"
#define VOLUME_CUT_WORDS VOLUME_CUTS "/words"

void voxels_write(Container *file, const Scene *scene);
/* Fills the geometry's volume, which has room for all, and checks it against the digest. */
void voxels_read(Container *file, const Geometry *geometry);

#endif
