/* The builder of a VoxelModel, with or without cuts. */
#ifndef TURBID_GEOMETRY_VOXELS_BUILDER_H
#define TURBID_GEOMETRY_VOXELS_BUILDER_H

#include "geometry/common/builder.h"

extern const GeometryBuilder voxels_builder;

#endif
