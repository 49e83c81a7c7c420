/* Reads the regions of voxels on lanes. */
#ifndef TURBID_GEOMETRY_VOXELS_REGIONS_H
#define TURBID_GEOMETRY_VOXELS_REGIONS_H

#include "geometry/voxels/model.h"
#include "lanes/math.h"

INLINE vuint voxel_region(const VoxelModel *grid, vuint cell) {
    if (__builtin_expect(grid->has_wide_regions, 0))
        return gather_half(GEOMETRY_ARRAY(grid, uint16_t, regions), cell);
    return gather_byte(GEOMETRY_ARRAY(grid, uint8_t, regions), cell);
}

#endif
