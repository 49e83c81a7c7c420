/* A grid of voxels as the kernel reads it. Its cells are numbered in C order, with one more on each axis,
 * which stands for the outside at both ends of that axis. A position counts from the lowest corner of its own
 * voxel. */
#ifndef TURBID_GEOMETRY_VOXELS_MODEL_H
#define TURBID_GEOMETRY_VOXELS_MODEL_H

#include "geometry/common/model.h"
#include "scene/scene.h"

typedef struct {
    float first[3], last[3]; /* the indices of its voxels */
    uint32_t region;
} VoxelBlock;

/* See blocks.h. The voxels of a tile all lie in one block, or in none. */
typedef struct {
    Offset tile_parts[3]; /* uint32_t: for each index along that axis, its part of a tile's number */
    Offset of_tiles;      /* uint16_t: each tile's block; 0 for voxels that are outside or cut */
    Offset blocks;
} BlockModel;

typedef struct voxels_model {
    const char *data;
    uint32_t size[3], stride[3], cells;
    float spacing[3], per_length[3]; /* the second is 1 / spacing */
    float anchor[3];                 /* in voxels from the grid's lowest corner */
    Wall walls[6];
    bool has_walls; /* that are not open */
    bool refracts;  /* Fresnel's law holds where indices differ */
    bool has_wide_regions, has_blocks;
    BlockModel blocks;
    Offset regions;          /* each cell's, in one byte, or two if they are wide; 0 for a cut voxel */
    Offset roots, cut_words; /* if there are cuts: each cell's Link, 0 for a whole one, and the records */
    Offset mua, free_paths;  /* floats, if each cell has its own */
    /* A height map that tells a ray in a void early on that no tissue lies ahead. For each column of 2^shift
     * by 2^shift voxels it has 8 floats, by the signs of a direction's x, y and z: the farthest z index of
     * any tissue in the columns that such a ray heads for, negated if it heads for -z. */
    Offset skyline;
    uint32_t skyline_rows, skyline_shift; /* no rows without one */
} VoxelModel;

#endif
