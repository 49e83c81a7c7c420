/* A tally on the voxels of a turned scene, seen along the world's axes (see scene/turn.h), or one on the
 * elements of a mesh, seen along x, y and z. */
#ifndef TURBID_ANALYSIS_VIEW_WORLD_GRID_H
#define TURBID_ANALYSIS_VIEW_WORLD_GRID_H

#include "scene/turn.h"

typedef struct {
    Turn turn;
    bool is_turned, is_oblique, is_mesh;
    /* With x, y and z of the world. Its bins are the voxels, or for an oblique volume or a mesh small boxes
     * that fill the box around it. Unless `is_turned` or `is_mesh`, this is the tally itself. */
    Tally tally;
} WorldGrid;

WorldGrid world_grid(const Scene *scene, const Tally *tally);
/* Widens the grid of a mesh to hold another. */
void world_grid_enclose(WorldGrid *grid, const Geometry *mesh);
/* Whether its bins are only points at which the tally is looked up. */
static inline bool is_sampled(const WorldGrid *grid) { return grid->is_oblique || grid->is_mesh; }

/* Both take the tally as stored. The first is false for a point outside the volume. */
bool voxel_at(const WorldGrid *grid, const Tally *stored, const double point[3], uint64_t voxel[3]);
void voxel_centre(const WorldGrid *grid, const Tally *stored, const uint64_t voxel[3], double point[3]);

#endif
