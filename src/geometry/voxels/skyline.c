#include "geometry/voxels/skyline.h"

#include <math.h>

/* Columns of voxels are joined until the table has at most so many. */
enum { MOST_COLUMNS = 1 << 16, OCTANTS = 8, BACK_ALONG_Y = 2, BACK_ALONG_X = 4 };

/* From a voxel up to another z index. */
static void mark_span(const VoxelModel *grid, float *skyline, const uint64_t first[3], uint64_t last) {
    float *own = skyline + ((first[0] >> grid->skyline_shift) * grid->skyline_rows +
                            (first[1] >> grid->skyline_shift)) *
                               OCTANTS;
    for (uint32_t octant = 0; octant < OCTANTS; octant++)
        own[octant] = fmaxf(own[octant], octant % 2 ? -(float)first[2] : (float)last);
}

/* Each column's own tissue, for every octant. Any cut voxel may hold some. */
static void mark_columns(const VoxelModel *grid, const Geometry *geometry, float *skyline) {
    const Volume *volume = geometry->volume;
    for (uint64_t x = 0; x < grid->size[0]; x++)
        for (uint64_t y = 0; y < grid->size[1]; y++) {
            const uint64_t row = (x * grid->size[1] + y) * grid->size[2];
            uint32_t first = 0, end = grid->size[2];
            while (first < end && !volume_tissue(volume, row + first)) first++;
            while (first < end && !volume_tissue(volume, row + end - 1)) end--;
            if (first < end) mark_span(grid, skyline, (const uint64_t[]){x, y, first}, end - 1);
        }
    for (uint64_t i = 0; i < volume->cuts.voxel_count; i++) {
        const uint64_t at[3] = {VOXEL_AT(volume->cuts.voxels[i].voxel, geometry->size)};
        mark_span(grid, skyline, at, at[2]);
    }
}

/* Adds to each column all that lie ahead of it, starting from the far corner. */
static void sweep_octant(float *skyline, int64_t columns, int64_t rows, uint32_t octant) {
    const int64_t ahead_x = octant & BACK_ALONG_X ? -1 : 1, ahead_y = octant & BACK_ALONG_Y ? -1 : 1;
    for (int64_t i = 0; i < columns; i++)
        for (int64_t j = 0; j < rows; j++) {
            const int64_t x = ahead_x < 0 ? i : columns - 1 - i, y = ahead_y < 0 ? j : rows - 1 - j;
            float *own = skyline + (x * rows + y) * OCTANTS + octant;
            if (i) *own = fmaxf(*own, own[ahead_x * rows * OCTANTS]);
            if (j) *own = fmaxf(*own, own[ahead_y * OCTANTS]);
        }
}

bool add_skyline(const Geometry *geometry, VoxelModel *grid, Arena *arena, TurbidError *error) {
    uint64_t columns = grid->size[0], rows = grid->size[1];
    for (; columns * rows > MOST_COLUMNS; grid->skyline_shift++) {
        columns = (columns + 1) / 2;
        rows = (rows + 1) / 2;
    }
    float *skyline = arena_add(arena, &grid->skyline, columns * rows * OCTANTS, sizeof *skyline, error);
    if (!skyline) return false;
    grid->skyline_rows = (uint32_t)rows;
    for (uint64_t i = 0; i < columns * rows * OCTANTS; i++) skyline[i] = -INFINITY;
    mark_columns(grid, geometry, skyline);
    for (uint32_t octant = 0; octant < OCTANTS; octant++)
        sweep_octant(skyline, (int64_t)columns, (int64_t)rows, octant);
    return true;
}
