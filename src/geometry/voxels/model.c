#include "geometry/voxels/model.h"

#include "geometry/voxels/blocks.h"
#include "geometry/voxels/builder.h"
#include "geometry/voxels/skyline.h"
#include "geometry/voxels/surface.h"
#include "scene/fluorescence.h"
#include "scene/source_kind.h"

#include <math.h>
#include <string.h>

/* What follows from a volume alone. It heads the shared arrays, so that the next point of a sweep finds it.
 */
typedef struct {
    char digest[VOLUME_DIGEST_SIZE];
    size_t tissue_count;
    bool wants_skyline, has_outside;
    VoxelModel grid;        /* its sizes and offsets */
    Offset region_cells;    /* uint64_t: how many cells each region has */
    uint64_t surface_faces; /* how many faces lie between two regions */
    double face_share;      /* see add_blocks */
} Prepared;

/* A coordinate in voxels. Rounding must not move a source that is meant to be on a face into the voxel beside
 * it. */
static double in_voxels(const Geometry *geometry, const double point[3], size_t axis) {
    const double index = (point[axis] - geometry->origin[axis]) / geometry->spacing[axis];
    return fabs(index - nearbyint(index)) < 1e-9 * fmax(1, fabs(index)) ? nearbyint(index) : index;
}

static void place_source(const Geometry *geometry, SourcePlacement *placement) {
    const Source *source = placement->source;
    if (source->entry == ENTRY_DIRECT || source->kind->has_depth) return;
    for (size_t axis = 0; axis < 3; axis++) {
        const double index = in_voxels(geometry, source->position, axis);
        if (index <= 0) placement->beyond |= LOW_SIDE(axis);
        if (index >= (double)geometry->size[axis]) placement->beyond |= HIGH_SIDE(axis);
    }
    const Volume *volume = geometry->volume;
    if (volume && volume_has_outside(volume))
        let_beam_dip(&VOXEL_SURFACE, geometry, 1e-5 * geometry_sizes(geometry).cell, placement);
}

/* Room for a value in every cell, and in a slice of outside before the first. */
static bool add_cell_array(const VoxelModel *grid, Arena *arena, Offset *offset, uint64_t size,
                           TurbidError *error) {
    const uint64_t before = (grid->stride[0] + UINT64_C(7)) / 8 * 8;
    TRY(arena_add(arena, offset, before + grid->cells + sizeof(uint32_t), size, error));
    *offset += before * size;
    return true;
}

/* From voxel `from` of the volume to cell `to`, along z. */
static void copy_row(const Volume *volume, const VoxelModel *grid, const Arena *arena, uint64_t from,
                     uint64_t to) {
    const uint64_t length = grid->size[2];
    memcpy(arena->data + grid->regions + to * volume->width,
           (const char *)volume->tissues + from * volume->width, length * volume->width);
    if (!volume->mua) return;
    memcpy(arena->data + grid->mua + to * sizeof(float), volume->mua + from, length * sizeof(float));
    float *free_paths = (void *)(arena->data + grid->free_paths);
    for (uint64_t i = 0; i < length; i++)
        free_paths[to + i] = (float)(1 / fmax(volume->mus[from + i], 1 / ENDLESS));
}

static bool add_cells(const Geometry *geometry, VoxelModel *grid, Arena *arena, TurbidError *error) {
    const Volume *volume = geometry->volume;
    grid->cells = 1;
    for (size_t axis = 3; axis-- > 0;) {
        grid->stride[axis] = grid->cells;
        grid->cells *= (uint32_t)geometry->size[axis] + 1;
        grid->size[axis] = (uint32_t)geometry->size[axis];
    }
    grid->has_wide_regions = volume->width > 1;
    TRY(add_cell_array(grid, arena, &grid->regions, volume->width, error));
    if (volume->mua) {
        TRY(add_cell_array(grid, arena, &grid->mua, sizeof(float), error));
        TRY(add_cell_array(grid, arena, &grid->free_paths, sizeof(float), error));
    }
    for (uint64_t x = 0; x < grid->size[0]; x++)
        for (uint64_t y = 0; y < grid->size[1]; y++)
            copy_row(volume, grid, arena, (x * grid->size[1] + y) * grid->size[2],
                     x * grid->stride[0] + y * grid->stride[1]);
    return true;
}

/* Adds a piece of cells to the counts of their regions, and returns the count of their faces between two
 * regions. The first loop becomes vectors, and most pieces are of one region. */
static inline uint32_t count_piece(const VoxelModel *grid, const char *piece, uint32_t width, uint8_t length,
                                   uint64_t *counts) {
    const int64_t row = grid->stride[1], slice = grid->stride[0];
    uint8_t along = 0, across = 0;
    for (int64_t cell = 0; cell < length; cell++) {
        const uint32_t own = tissue_in(piece, width, cell);
        along += (uint8_t)(own != tissue_in(piece, width, cell - 1));
        across += (uint8_t)((own != tissue_in(piece, width, cell - row)) +
                            (own != tissue_in(piece, width, cell - slice)));
    }
    if (!along) counts[tissue_in(piece, width, 0)] += length;
    for (int64_t cell = 0; along && cell < length; cell++) counts[tissue_in(piece, width, cell)]++;
    return (uint32_t)along + across;
}

/* Counts the cells of each region, and returns the count of faces between two regions. */
static inline uint64_t count_cells(const VoxelModel *grid, const char *regions, uint32_t width,
                                   uint64_t *counts) {
    enum { PIECE = 32 };
    uint64_t faces = 0, cell = 0;
    for (; cell + PIECE <= grid->cells; cell += PIECE)
        faces += count_piece(grid, regions + cell * width, width, PIECE, counts);
    return faces + count_piece(grid, regions + cell * width, width, (uint8_t)(grid->cells - cell), counts);
}

static bool add_cuts(const Geometry *geometry, VoxelModel *grid, Arena *arena, TurbidError *error) {
    const Cuts *cuts = &geometry->volume->cuts;
    uint32_t *words = arena_add(arena, &grid->cut_words, cuts->word_count, sizeof *words, error);
    TRY(words);
    memcpy(words, cuts->words, cuts->word_count * sizeof *words);
    TRY(add_cell_array(grid, arena, &grid->roots, sizeof(Link), error));
    Link *roots = (void *)(arena->data + grid->roots);
    const uint32_t width = geometry->volume->width;
    for (const CutVoxel *cut = cuts->voxels; cut < cuts->voxels + cuts->voxel_count; cut++) {
        const uint64_t at[3] = {VOXEL_AT(cut->voxel, geometry->size)};
        const uint64_t cell = at[0] * grid->stride[0] + at[1] * grid->stride[1] + at[2];
        roots[cell] = cut->root;
        memset(arena->data + grid->regions + cell * width, 0, width);
    }
    return true;
}

/* A closed wall may turn light in a void towards any tissue. */
static bool wants_skyline(const Geometry *geometry) {
    bool is_closed = false;
    for (size_t i = 0; i < 6; i++) is_closed |= is_closed_wall(geometry->walls[i]);
    return geometry->reentry && !is_closed;
}

static bool prepare(const Geometry *geometry, Arena *arena, TurbidError *error) {
    Prepared prepared = {.tissue_count = geometry->tissue_count,
                         .wants_skyline = wants_skyline(geometry),
                         .has_outside = volume_has_outside(geometry->volume)};
    memcpy(prepared.digest, geometry->digest, sizeof prepared.digest);
    VoxelModel *grid = &prepared.grid;
    TRY(arena_add(arena, &(Offset){0}, 1, sizeof prepared, error));
    TRY(add_cells(geometry, grid, arena, error));
    if (prepared.has_outside && prepared.wants_skyline) TRY(add_skyline(geometry, grid, arena, error));
    uint64_t *counts =
        arena_add(arena, &prepared.region_cells, geometry->tissue_count + 1, sizeof *counts, error);
    if (!counts) return false;
    const char *regions = arena->data + grid->regions;
    prepared.surface_faces = grid->has_wide_regions ? count_cells(grid, regions, 2, counts)
                                                    : count_cells(grid, regions, 1, counts);
    if (geometry->volume->cuts.voxel_count) TRY(add_cuts(geometry, grid, arena, error));
    prepared.face_share = 1;
    if (!geometry->volume->mua)
        TRY(add_blocks(grid, arena, geometry->volume->cuts.voxel_count, &prepared.face_share, error));
    memcpy(arena->data, &prepared, sizeof prepared);
    return true;
}

static bool is_prepared_for(const SharedArena *arrays, const Geometry *geometry) {
    const Prepared *prepared = arrays ? (const void *)arrays->arena.data : NULL;
    if (!prepared) return false;
    for (size_t axis = 0; axis < 3; axis++)
        if (prepared->grid.size[axis] != geometry->size[axis]) return false;
    return !strcmp(prepared->digest, geometry->digest) && prepared->tissue_count == geometry->tissue_count &&
           prepared->wants_skyline == wants_skyline(geometry);
}

/* Chooses whether hops pass the faces within blocks, and returns the faces and limits that end a hop in a
 * unit of length. Where nothing scatters, a beam's exact path through each voxel leaves no noise at all. With
 * importance, packets must look at the map too often for blocks to pay. */
static double limit_hops(GeometryBuild *build, const Prepared *prepared, VoxelModel *grid, double mus) {
    const double *spacing = build->scene->geometry.spacing;
    const double per_voxel = (1 / spacing[0] + 1 / spacing[1] + 1 / spacing[2]) / 3;
    grid->has_blocks = prepared->face_share < 1 && mus > 0 && !has_families(build->scene);
    if (!grid->has_blocks) return 1.5 * per_voxel;
    build->hop_deposits = mus < 2 * per_voxel ? MAX_HOP_DEPOSITS : 1;
    build->longest_hop = build->hop_deposits / per_voxel; /* so that deposits lie at most a voxel apart */
    return 1.5 * per_voxel * prepared->face_share + 0.5 / build->longest_hop;
}

/* The steps between two surfaces follow from Cauchy's formula for the mean chord: 4 volume / area. */
static void plan_steps(GeometryBuild *build, const Prepared *prepared, VoxelModel *grid) {
    const uint64_t *cells = (const void *)((const char *)prepared + prepared->region_cells);
    double voxels = 0, mus_sum = 0;
    for (size_t i = 0; i < scene_region_count(build->scene); i++) {
        voxels += (double)cells[i + 1];
        mus_sum += (double)cells[i + 1] * scene_region_medium(build->scene, i)->mus;
    }
    const double mus = mus_sum / fmax(1, voxels),
                 chord = 2 * grid->spacing[0] * voxels / fmax(1, (double)prepared->surface_faces);
    build->steps_between_events = fmax(1, chord * (mus + limit_hops(build, prepared, grid, mus)));
}

static bool build_model(GeometryBuild *build, void *model) {
    const Geometry *geometry = &build->scene->geometry;
    if (!is_prepared_for(build->arrays, geometry)) {
        TRY(shared_arena_renew(&build->arrays, build->error));
        TRY(prepare(geometry, &build->arrays->arena, build->error));
    }
    const Prepared *prepared = (const void *)build->arrays->arena.data;
    VoxelModel *grid = model;
    *grid = prepared->grid;
    for (size_t axis = 0; axis < 3; axis++) {
        grid->spacing[axis] = (float)geometry->spacing[axis];
        grid->per_length[axis] = (float)(1 / geometry->spacing[axis]);
        grid->anchor[axis] = (float)in_voxels(geometry, build->anchor, axis);
    }
    for (size_t i = 0; i < 6; i++) {
        grid->walls[i] = geometry->walls[i];
        grid->has_walls |= geometry->walls[i] != WALL_OPEN;
    }
    grid->refracts = geometry->fresnel;
    build->n_outside = geometry->n_outside;
    plan_steps(build, prepared, grid);
    build->ignores_indices = !geometry->fresnel;
    build->has_voids = prepared->has_outside && geometry->reentry;
    build->has_cell_optics = geometry->has_coefficients;
    return true;
}

const GeometryBuilder voxels_builder = {.place_source = place_source, .build = build_model};
