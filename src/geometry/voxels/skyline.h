/* Builds the height map of VoxelModel.skyline. */
#ifndef TURBID_GEOMETRY_VOXELS_SKYLINE_H
#define TURBID_GEOMETRY_VOXELS_SKYLINE_H

#include "geometry/common/arena.h"
#include "geometry/voxels/model.h"

bool add_skyline(const Geometry *geometry, VoxelModel *grid, Arena *arena, TurbidError *error);

#endif
