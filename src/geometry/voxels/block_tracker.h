/* What a packet remembers of the block of voxels that it is in: see block_walk.h. */
#ifndef TURBID_GEOMETRY_VOXELS_BLOCK_TRACKER_H
#define TURBID_GEOMETRY_VOXELS_BLOCK_TRACKER_H

#include "lanes/math.h"

typedef struct {
    vuint key;                /* 1 more than the packet's cell when the rest was set; 0 if it never was */
    vuint first_cell, region; /* of the block; the region is 0 for a voxel that is outside or cut */
    Vector before;            /* how many of its voxels lie before the packet's cell */
    Vector last;              /* the index of its last voxel, from its first */
    Vector low, high;         /* its corners, from that of the packet's cell */
} BlockTracker;

#endif
