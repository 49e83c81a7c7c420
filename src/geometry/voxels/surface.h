/* The surface between the tissue of a geometry of voxels and the outside. All of this needs the volume. */
#ifndef TURBID_GEOMETRY_VOXELS_SURFACE_H
#define TURBID_GEOMETRY_VOXELS_SURFACE_H

#include "scene/scene.h"

/* In voxels. A position that was meant to lie on a face misses it by less. */
#define VOXEL_ROUNDING 1e-6

/* The indices may lie beyond the volume. Tissue goes on behind a wall that no light crosses. */
bool volume_has_tissue(const Geometry *geometry, const int64_t index[3]);
void volume_find_voxel(const Geometry *geometry, const double position[3], int64_t index[3]);

/* The voxels from `first` to `last`, both included. */
typedef struct {
    int64_t first[3], last[3];
} VoxelBox;

/* Steps through a box in C order; false after its last voxel. */
bool next_voxel(const VoxelBox *box, int64_t index[3]);

typedef struct {
    double point[3];
    bool is_inside; /* of tissue: the position that was asked about */
    bool is_near;   /* the point is within a voxel of that position along each axis */
} SurfacePoint;

/* From deep in the tissue it does not search, and `point` is then of no use. */
SurfacePoint volume_nearest_surface(const Geometry *geometry, const double position[3]);

#endif
