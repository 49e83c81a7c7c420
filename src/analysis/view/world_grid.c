#include "analysis/view/world_grid.h"

#include "scene/roi.h"

#include <math.h>

/* Along the longest side of an oblique volume's box: more than a picture has pixels. */
static const double OBLIQUE_BINS = 1024;
/* Along each side of a mesh: about as many as a picture has pixels. */
enum { MESH_BINS = 640 };

static void swap_axes(const Turn *turn, const Axis stored[3], Axis world[3]) {
    for (size_t i = 0; i < 3; i++) {
        const Heading heading = turn_heading(turn, i);
        world[heading.axis] =
            heading.is_reversed
                ? (Axis){.bins = stored[i].bins, .from = 0 - stored[i].to, .to = 0 - stored[i].from}
                : stored[i];
    }
}

static void enclose(const Turn *turn, const Axis stored[3], Axis world[3]) {
    double longest = 0;
    for (size_t j = 0; j < 3; j++) {
        world[j] = (Axis){0};
        for (size_t i = 0; i < 3; i++) {
            const double one = turn->axes[i][j] * stored[i].from, other = turn->axes[i][j] * stored[i].to;
            world[j].from += fmin(one, other);
            world[j].to += fmax(one, other);
        }
        longest = fmax(longest, world[j].to - world[j].from);
    }
    for (size_t j = 0; j < 3; j++)
        world[j].bins = (uint64_t)ceil((world[j].to - world[j].from) / longest * OBLIQUE_BINS);
}

void world_grid_enclose(WorldGrid *grid, const Geometry *mesh) {
    for (size_t i = 0; i < 3; i++) {
        Axis *axis = &grid->tally.axes[AXIS_X + i];
        axis->from = fmin(axis->from, mesh->bounds[0][i]);
        axis->to = fmax(axis->to, mesh->bounds[1][i]);
    }
}

static WorldGrid mesh_grid(const Geometry *geometry, const Tally *tally) {
    WorldGrid grid = {NO_TURN, .is_mesh = true, .tally = *tally};
    grid.tally.axes[AXIS_ELEMENT] = (Axis){0};
    for (AxisKind kind = AXIS_X; kind <= AXIS_Z; kind++) {
        grid.tally.axes[kind] = roi_axis(geometry, tally, kind);
        grid.tally.axes[kind].bins = MESH_BINS;
    }
    return grid;
}

WorldGrid world_grid(const Scene *scene, const Tally *tally) {
    if (is_on_elements(tally)) return mesh_grid(&scene->geometry, tally);
    WorldGrid grid = {scene_turn(scene), tally->on_voxels && scene->geometry.is_from_world, .tally = *tally};
    if (!grid.is_turned) return grid;
    grid.is_oblique = turn_is_oblique(&grid.turn);
    (grid.is_oblique ? enclose : swap_axes)(&grid.turn, &tally->axes[AXIS_X], &grid.tally.axes[AXIS_X]);
    return grid;
}

bool voxel_at(const WorldGrid *grid, const Tally *stored, const double point[3], uint64_t voxel[3]) {
    double turned[3] = {point[0], point[1], point[2]};
    turn_to_array(&grid->turn, turned);
    for (size_t i = 0; i < 3; i++) {
        const Axis *axis = &stored->axes[AXIS_X + i];
        const double index = (turned[i] - axis->from) / (axis->to - axis->from) * (double)axis->bins;
        if (!(index >= 0 && index < (double)axis->bins)) return false;
        voxel[i] = (uint64_t)index;
    }
    return true;
}

void voxel_centre(const WorldGrid *grid, const Tally *stored, const uint64_t voxel[3], double point[3]) {
    for (size_t i = 0; i < 3; i++) point[i] = axis_center(&stored->axes[AXIS_X + i], voxel[i]);
    turn_to_world(&grid->turn, point);
}
