#include "physics/builder.h"

#include <math.h>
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
    memcpy(model->data + grid->tissues + to, volume->tissues + from, length);
    if (!grid->has_coefficients) return;
    memcpy(model->data + grid->mua + to * sizeof(float), volume->mua + from, length * sizeof(float));
    float *free_paths = (void *)(model->data + grid->free_paths);
    for (uint64_t i = 0; i < length; i++)
        free_paths[to + i] = (float)(1 / fmax(volume->mus[from + i], 1 / ENDLESS));
}

/* By Cauchy's formula for the mean chord, in faces crossed and collisions. */
static double steps_between_surfaces(const Scene *scene, const Model *model) {
    const VoxelModel *grid = &model->voxels;
    const uint8_t *tissues = MODEL_ARRAY(model, uint8_t, voxels.tissues);
    uint64_t counts[MAX_TISSUES + 1] = {0}, surfaces = 0;
    for (const uint8_t *at = tissues; at < tissues + grid->cells; at++) {
        counts[*at]++;
        surfaces +=
            (uint64_t)((*at != at[-1]) + (*at != *(at - grid->stride[1])) + (*at != *(at - grid->stride[0])));
    }
    double steps = 0;
    for (size_t i = 0; i < scene_region_count(scene); i++)
        steps += (double)counts[i + 1] * (3 + 2 * grid->spacing[0] * scene_region_medium(scene, i)->mus);
    return fmax(1, steps / fmax(1, (double)surfaces));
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
    grid->has_outside = memchr(geometry->volume->tissues, 0, geometry->volume->voxels) != NULL;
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
    if (!add_grid(builder, &grid->tissues, 1) ||
        (grid->has_coefficients && !(add_grid(builder, &grid->mua, sizeof(float)) &&
                                     add_grid(builder, &grid->free_paths, sizeof(float)))))
        return false;
    for (uint64_t x = 0; x < grid->size[0]; x++)
        for (uint64_t y = 0; y < grid->size[1]; y++)
            copy_row(model, geometry->volume, (x * grid->size[1] + y) * grid->size[2],
                     x * grid->stride[0] + y * grid->stride[1], grid->size[2]);
    model->round_steps = round_steps_for(steps_between_surfaces(builder->scene, model));
    return add_outside(builder);
}
