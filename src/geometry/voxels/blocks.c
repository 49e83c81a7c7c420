#include "geometry/voxels/blocks.h"

#include <stdlib.h>
#include <string.h>

/* Equal slices in a row form a run. Blocks are grown on the coarse grid of runs, whose cells are tiles. */
enum { MOST_TILES = 1 << 19, MOST_BLOCKS = UINT16_MAX };
/* Leaving a block costs several steps. */
#define MOST_FACE_SHARE 0.15

typedef struct {
    const VoxelModel *grid;
    const char *regions;
    size_t width;        /* of a region, in bytes */
    uint32_t *starts[3]; /* the first voxel of each run, and then the grid's size */
    uint32_t runs[3];
    uint16_t *tile_regions; /* 0 once the tile is in a block */
    uint16_t *tile_blocks;
    VoxelBlock *blocks; /* from 1 */
    uint32_t block_count;
} Division;

typedef struct {
    uint32_t first[3], end[3];
} Tiles;

static const char *row_at(const Division *division, uint64_t x, uint64_t y) {
    return division->regions +
           (x * division->grid->stride[0] + y * division->grid->stride[1]) * division->width;
}

/* Needs the runs of the axes before. Only their first slices can tell a difference. */
static bool starts_run(const Division *division, size_t axis, uint32_t index) {
    const size_t width = division->width;
    if (axis == 0)
        return memcmp(row_at(division, index, 0), row_at(division, index - 1, 0),
                      division->grid->stride[0] * width) != 0;
    for (const uint32_t *x = division->starts[0]; x < division->starts[0] + division->runs[0]; x++) {
        if (axis == 1) {
            if (memcmp(row_at(division, *x, index), row_at(division, *x, index - 1),
                       division->grid->size[2] * width) != 0)
                return true;
            continue;
        }
        for (uint32_t run = 0; run < division->runs[1]; run++) {
            const char *row = row_at(division, *x, division->starts[1][run]);
            if (tissue_in(row, (uint32_t)width, index) != tissue_in(row, (uint32_t)width, index - 1))
                return true;
        }
    }
    return false;
}

/* Returns the count of tiles, or 0 if they are too many. */
static size_t find_runs(Division *division) {
    size_t tiles = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t *const runs = &division->runs[axis];
        for (uint32_t index = 0; index < division->grid->size[axis]; index++) {
            if (!index || starts_run(division, axis, index)) division->starts[axis][(*runs)++] = index;
            if (tiles * *runs > MOST_TILES) return 0;
        }
        division->starts[axis][*runs] = division->grid->size[axis];
        tiles *= *runs;
    }
    return tiles;
}

static size_t tile_number(const Division *division, size_t x, size_t y, size_t z) {
    return (x * division->runs[1] + y) * division->runs[2] + z;
}

#define EACH_TILE(tiles, x, y, z)                                                                            \
    for (uint32_t x = (tiles).first[0]; (x) < (tiles).end[0]; (x)++)                                         \
        for (uint32_t y = (tiles).first[1]; (y) < (tiles).end[1]; (y)++)                                     \
            for (uint32_t z = (tiles).first[2]; (z) < (tiles).end[2]; (z)++)

static bool can_grow(const Division *division, Tiles tiles, size_t axis, uint16_t region) {
    if (tiles.end[axis] == division->runs[axis]) return false;
    tiles.first[axis] = tiles.end[axis]++;
    EACH_TILE(tiles, x, y, z) {
        if (division->tile_regions[tile_number(division, x, y, z)] != region) return false;
    }
    return true;
}

static uint32_t side_of(const Division *division, const Tiles *tiles, size_t axis) {
    return division->starts[axis][tiles->end[axis]] - division->starts[axis][tiles->first[axis]];
}

/* The shortest side grows first, which keeps the block compact. */
static Tiles grown(const Division *division, Tiles tiles, uint16_t region) {
    bool is_stopped[3] = {false, false, false};
    for (;;) {
        size_t shortest = 3;
        for (size_t axis = 0; axis < 3; axis++)
            if (!is_stopped[axis] &&
                (shortest == 3 || side_of(division, &tiles, axis) < side_of(division, &tiles, shortest)))
                shortest = axis;
        if (shortest == 3) return tiles;
        is_stopped[shortest] = !can_grow(division, tiles, shortest, region);
        tiles.end[shortest] += !is_stopped[shortest];
    }
}

static void add_block(Division *division, Tiles tiles, uint16_t region) {
    VoxelBlock *block = &division->blocks[++division->block_count];
    block->region = region;
    for (size_t axis = 0; axis < 3; axis++) {
        block->first[axis] = (float)division->starts[axis][tiles.first[axis]];
        block->last[axis] = (float)(division->starts[axis][tiles.end[axis]] - 1);
    }
    EACH_TILE(tiles, x, y, z) {
        division->tile_regions[tile_number(division, x, y, z)] = 0;
        division->tile_blocks[tile_number(division, x, y, z)] = (uint16_t)division->block_count;
    }
}

/* Returns the share of the voxels' faces that are left, or 1 if the blocks are too many. */
static double divide(Division *division, uint64_t cut_voxels) {
    const Tiles all = {{0, 0, 0}, {division->runs[0], division->runs[1], division->runs[2]}};
    EACH_TILE(all, x, y, z) {
        division->tile_regions[tile_number(division, x, y, z)] =
            (uint16_t)tissue_in(row_at(division, division->starts[0][x], division->starts[1][y]),
                                (uint32_t)division->width, division->starts[2][z]);
    }
    uint64_t voxels = cut_voxels, faces = 3 * cut_voxels;
    EACH_TILE(all, x, y, z) {
        const uint16_t region = division->tile_regions[tile_number(division, x, y, z)];
        if (!region) continue;
        if (division->block_count == MOST_BLOCKS) return 1;
        const Tiles tiles = grown(division, (Tiles){{x, y, z}, {x + 1, y + 1, z + 1}}, region);
        add_block(division, tiles, region);
        const uint64_t a = side_of(division, &tiles, 0), b = side_of(division, &tiles, 1),
                       c = side_of(division, &tiles, 2);
        voxels += a * b * c;
        faces += a * b + b * c + c * a;
    }
    return voxels ? (double)faces / (3 * (double)voxels) : 1;
}

static bool add_copy(Arena *arena, Offset *offset, const void *items, size_t count, size_t size,
                     TurbidError *error) {
    void *copy = arena_add(arena, offset, count, size, error);
    if (copy) memcpy(copy, items, count * size);
    return copy != NULL;
}

static bool store(const Division *division, size_t tiles, BlockModel *model, Arena *arena,
                  TurbidError *error) {
    uint32_t stride = 1;
    for (size_t axis = 3; axis-- > 0; stride *= division->runs[axis]) {
        uint32_t *parts =
            arena_add(arena, &model->tile_parts[axis], division->grid->size[axis], sizeof *parts, error);
        TRY(parts);
        for (uint32_t run = 0; run < division->runs[axis]; run++)
            for (uint32_t i = division->starts[axis][run]; i < division->starts[axis][run + 1]; i++)
                parts[i] = run * stride;
    }
    TRY(add_copy(arena, &model->of_tiles, division->tile_blocks, tiles, sizeof(uint16_t), error));
    return add_copy(arena, &model->blocks, division->blocks, division->block_count + 1, sizeof(VoxelBlock),
                    error);
}

static bool add_division(Division *division, BlockModel *model, Arena *arena, uint64_t cut_voxels,
                         double *face_share, TurbidError *error) {
    const size_t tiles = find_runs(division);
    if (!tiles) return true;
    division->tile_regions = calloc(2 * tiles, sizeof(uint16_t));
    division->blocks = calloc(1 + (tiles < MOST_BLOCKS ? tiles : MOST_BLOCKS), sizeof(VoxelBlock));
    if (!division->tile_regions || !division->blocks) return fail(error, "out of memory for the voxels");
    division->tile_blocks = division->tile_regions + tiles;
    const double share = divide(division, cut_voxels);
    if (share > MOST_FACE_SHARE) return true;
    *face_share = share;
    return store(division, tiles, model, arena, error);
}

bool add_blocks(VoxelModel *grid, Arena *arena, uint64_t cut_voxels, double *face_share, TurbidError *error) {
    *face_share = 1;
    uint32_t *starts = calloc((size_t)grid->size[0] + grid->size[1] + grid->size[2] + 3, sizeof *starts);
    if (!starts) return fail(error, "out of memory for the voxels");
    Division division = {
        .grid = grid,
        .regions = arena->data + grid->regions,
        .width = grid->has_wide_regions ? 2 : 1,
        .starts = {starts, starts + grid->size[0] + 1, starts + grid->size[0] + grid->size[1] + 2}};
    const bool ok = add_division(&division, &grid->blocks, arena, cut_voxels, face_share, error);
    free(starts);
    free(division.tile_regions);
    free(division.blocks);
    return ok;
}
