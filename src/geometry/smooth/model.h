/* A grid of voxels that true surfaces cut, as the kernel reads it. */
#ifndef TURBID_GEOMETRY_SMOOTH_MODEL_H
#define TURBID_GEOMETRY_SMOOTH_MODEL_H

#include "geometry/voxels/model.h"

typedef struct smooth_model {
    VoxelModel grid;
} SmoothModel;

#endif
