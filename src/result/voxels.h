/* The group /volume of a result. */
#ifndef TURBID_RESULT_VOXELS_H
#define TURBID_RESULT_VOXELS_H

#include "h5/container.h"

void voxels_write(Container *file, const Scene *scene);
/* Fills the geometry's volume, which has room for all, and checks it against the digest. */
void voxels_read(Container *file, const Geometry *geometry);

#endif
