/* A tally on the voxels of a turned scene, seen along the world's axes: see scene/turn.h. */
#ifndef TURBID_ANALYSIS_VIEW_WORLD_GRID_H
#define TURBID_ANALYSIS_VIEW_WORLD_GRID_H

#include "scene/turn.h"

typedef struct {
    Turn turn;
    bool is_turned, is_oblique;
    /* With x, y and z of the world. Its bins are the voxels, or for an oblique volume small cubes that fill
     * the box around it. Unless `is_turned`, this is the tally itself. */
    Tally tally;
} WorldGrid;

WorldGrid world_grid(const Scene *scene, const Tally *tally);

/* Both take the tally as stored. The first is false for a point outside the volume. */
bool voxel_at(const WorldGrid *grid, const Tally *stored, const double point[3], uint64_t voxel[3]);
void voxel_centre(const WorldGrid *grid, const Tally *stored, const uint64_t voxel[3], double point[3]);

#endif
