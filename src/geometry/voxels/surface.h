/* The surface between the tissue of a geometry of voxels and the outside. All of this needs the volume. */
#ifndef TURBID_GEOMETRY_VOXELS_SURFACE_H
#define TURBID_GEOMETRY_VOXELS_SURFACE_H

#include "geometry/common/patch.h"

/* The indices may lie beyond the volume. Tissue goes on behind a wall that no light crosses. */
bool volume_has_tissue(const Geometry *geometry, const int64_t index[3]);
void volume_find_voxel(const Geometry *geometry, const double position[3], int64_t index[3]);

/* The voxels from `first` to `last`, both included. */
typedef struct {
    int64_t first[3], last[3];
} VoxelBox;

/* Steps through a box in C order; false after its last voxel. */
bool next_voxel(const VoxelBox *box, int64_t index[3]);

/* The voxels within `reach` of one, as far as the layer just outside the volume. */
VoxelBox box_within(const Geometry *geometry, const int64_t center[3], double reach, bool *is_whole);
/* Returns the squared distance to the nearest point of a voxel. */
double nearest_in_voxel(const Geometry *geometry, const int64_t index[3], const double position[3],
                        double point[3]);
/* The axis along which the share of tissue rises fastest around a point. On an edge z comes first. */
void find_main_axis(const Geometry *geometry, const double point[3], double inward[3]);

extern const SurfaceFinder VOXEL_SURFACE;

#endif
