#include "transport/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rounding must not move a source that is meant to be on a face into the voxel beside it. */
static double snapped(double index) {
    return fabs(index - nearbyint(index)) < 1e-9 * fmax(1, fabs(index)) ? nearbyint(index) : index;
}

/* Room for a value in every cell, and in a slice of outside before the first. */
static bool add_grid(Builder *builder, Offset *offset, uint64_t size) {
    const VoxelModel *grid = &builder->model->voxels;
    const uint64_t before = (grid->stride[0] + UINT64_C(7)) / 8 * 8;
    if (!builder_add(builder, offset, before + grid->cells + sizeof(uint32_t), size)) return false;
    *offset += before * size;
    return true;
}

static void copy_row(Model *model, const Volume *volume, uint64_t from, uint64_t to, uint64_t length) {
    const VoxelModel *grid = &model->voxels;
    memcpy(model->data + grid->tissues + to * volume->width,
           (const char *)volume->tissues + from * volume->width, length * volume->width);
    if (!grid->has_coefficients) return;
    memcpy(model->data + grid->mua + to * sizeof(float), volume->mua + from, length * sizeof(float));
    float *free_paths = (void *)(model->data + grid->free_paths);
    for (uint64_t i = 0; i < length; i++)
        free_paths[to + i] = (float)(1 / fmax(volume->mus[from + i], 1 / ENDLESS));
}

/* Counts the cells of each region, and returns the count of faces between two regions. */
static inline uint64_t count_cells(const Model *model, uint32_t width, uint64_t *counts) {
    const VoxelModel *grid = &model->voxels;
    const char *tissues = model->data + grid->tissues;
    const int64_t cells = grid->cells, row = grid->stride[1], slice = grid->stride[0];
    uint64_t surfaces = 0;
    for (int64_t cell = 0; cell < cells; cell++) {
        const uint32_t own = tissue_in(tissues, width, cell);
        counts[own]++;
        surfaces += (uint64_t)((own != tissue_in(tissues, width, cell - 1)) +
                               (own != tissue_in(tissues, width, cell - row)) +
                               (own != tissue_in(tissues, width, cell - slice)));
    }
    return surfaces;
}

/* From the faces crossed and the collisions between two surfaces, by Cauchy's formula for the mean chord. */
static bool set_round_steps(const Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    uint64_t *counts = calloc(model->region_count, sizeof *counts);
    if (!counts) return fail(builder->error, "out of memory");
    const uint64_t surfaces =
        scene->geometry.volume->width == 1 ? count_cells(model, 1, counts) : count_cells(model, 2, counts);
    double steps = 0;
    for (size_t i = 0; i < scene_region_count(scene); i++)
        steps +=
            (double)counts[i + 1] * (3 + 2 * model->voxels.spacing[0] * scene_region_medium(scene, i)->mus);
    free(counts);
    model->round_steps = round_steps_for(fmax(1, steps / fmax(1, (double)surfaces)));
    return true;
}

static void mark_sources_beyond(const Scene *scene, Model *model) {
    const Geometry *geometry = &scene->geometry;
    SourceModel *sources = (void *)(model->data + model->sources);
    for (SourceModel *source = sources; source < sources + model->source_count; source++) {
        const Source *given = &scene->sources[source->index];
        if (source->entry == ENTRY_DIRECT || given->type == SOURCE_LINE || given->type == SOURCE_BOX)
            continue;
        for (size_t axis = 0; axis < 3; axis++) {
            const double place =
                snapped((given->position[axis] - geometry->origin[axis]) / geometry->spacing[axis]);
            source->beyond |=
                (uint8_t)((place <= 0) << axis | (place >= (double)geometry->size[axis]) << (3 + axis));
        }
    }
}

/* Without gaps, light from a source ignores the walls. With them, a closed wall may turn it to any tissue. */
static bool add_outside(Builder *builder) {
    const Geometry *geometry = &builder->scene->geometry;
    VoxelModel *grid = &builder->model->voxels;
    grid->has_outside = volume_has_outside(geometry->volume);
    grid->has_gaps = grid->has_outside && geometry->reentry;
    bool is_closed = false;
    for (size_t i = 0; i < 6; i++) is_closed |= is_closed_wall(grid->walls[i]);
    return !grid->has_gaps || is_closed || add_skyline(builder);
}

bool add_voxels(Builder *builder) {
    const Geometry *geometry = &builder->scene->geometry;
    Model *model = builder->model;
    VoxelModel *grid = &model->voxels;
    grid->cells = 1;
    for (size_t axis = 3; axis-- > 0;) {
        grid->stride[axis] = grid->cells;
        grid->cells *= (uint32_t)geometry->size[axis] + 1;
        grid->size[axis] = (uint32_t)geometry->size[axis];
        grid->spacing[axis] = (float)geometry->spacing[axis];
        grid->anchor[axis] =
            (float)snapped((builder->anchor[axis] - geometry->origin[axis]) / geometry->spacing[axis]);
    }
    for (size_t i = 0; i < 6; i++) grid->has_walls |= (grid->walls[i] = geometry->walls[i]) != WALL_OPEN;
    mark_sources_beyond(builder->scene, model);
    grid->refracts = geometry->fresnel;
    grid->has_coefficients = geometry->has_coefficients;
    if (grid->has_coefficients) require_level(model, LEVEL_RICH);
    if (!add_grid(builder, &grid->tissues, geometry->volume->width) ||
        (grid->has_coefficients && !(add_grid(builder, &grid->mua, sizeof(float)) &&
                                     add_grid(builder, &grid->free_paths, sizeof(float)))))
        return false;
    for (uint64_t x = 0; x < grid->size[0]; x++)
        for (uint64_t y = 0; y < grid->size[1]; y++)
            copy_row(model, geometry->volume, (x * grid->size[1] + y) * grid->size[2],
                     x * grid->stride[0] + y * grid->stride[1], grid->size[2]);
    return set_round_steps(builder) && add_outside(builder);
}
