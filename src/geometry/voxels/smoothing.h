/* Smooths the borders between labels where the refractive index steps. */
#ifndef TURBID_GEOMETRY_VOXELS_SMOOTHING_H
#define TURBID_GEOMETRY_VOXELS_SMOOTHING_H

#include "geometry/voxels/cut_writer.h"

/* It leaves alone the voxels that are cut already. */
void labels_smooth(const Geometry *geometry, const Medium *media, CutWriter *writer);
/* Whether the index steps between the same labels as in another scene. */
bool have_same_steps(const Geometry *one, const Medium *media, const Scene *other);

#endif
