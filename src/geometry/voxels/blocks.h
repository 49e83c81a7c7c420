/* Divides a grid into blocks: boxes of whole voxels of one region, within which a hop need not stop at faces.
 */
#ifndef TURBID_GEOMETRY_VOXELS_BLOCKS_H
#define TURBID_GEOMETRY_VOXELS_BLOCKS_H

#include "geometry/common/arena.h"
#include "geometry/voxels/model.h"

/* Sets the grid's `blocks`, and `*face_share`: the faces of blocks over those of voxels. Where blocks would
 * be too small to pay, it adds none and the share is 1. */
bool add_blocks(VoxelModel *grid, Arena *arena, uint64_t cut_voxels, double *face_share, TurbidError *error);

#endif
