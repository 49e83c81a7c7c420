#include "tally/parts.h"

#include "scene/copy.h"
#include "scene/scaling.h"
#include "scene/sharing.h"
#include "tally/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Parts parts_of(const Scene *scene) {
    const uint64_t counters = layout_of(scene).counters;
    Parts parts = {1, 0, counters, counters, counters, scene->photons, {{0}}};
    const Sweep *sweep = scene->sweep;
    if (!sweep) return parts;
    const SweepGrid *grid = &sweep->grid;
    parts.perturbations = sweep->reuses_paths;
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) {
        parts.shared[axis] = sweep->reuses_paths ? sweep->shared[axis] : (SharedPlaces){1, 1};
        parts.perturbations *= parts.shared[axis].count;
        parts.count *= grid->sizes[axis] / parts.shared[axis].count;
    }
    parts.part_counters = (1 + parts.perturbations) * counters;
    parts.counters = parts.count * (parts.part_counters + 1);
    parts.items = parts.count * scene->photons;
    return parts;
}

uint64_t part_point(const Scene *scene, const Parts *parts, uint64_t part, uint64_t perturbation) {
    if (!scene->sweep) return 0;
    const SweepGrid *grid = &scene->sweep->grid;
    uint64_t point = 0, step = 1;
    for (uint32_t axis = grid->axis_count; axis-- > 0; step *= grid->sizes[axis]) {
        const uint64_t count = parts->shared[axis].count, stride = parts->shared[axis].stride;
        const uint64_t groups = grid->sizes[axis] / count, group = part % groups;
        point += ((group / stride * count + perturbation % count) * stride + group % stride) * step;
        part /= groups;
        perturbation /= count;
    }
    return point;
}

/* The inverse of part_point. */
static Split split_point(const SweepGrid *grid, const Parts *parts, uint64_t point) {
    Split split = {0};
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) {
        const uint64_t count = parts->shared[axis].count, stride = parts->shared[axis].stride;
        const uint64_t place = grid_place(grid, point, axis);
        split.outer =
            split.outer * (grid->sizes[axis] / count) + place / (count * stride) * stride + place % stride;
        split.inner = split.inner * count + place / stride % count;
    }
    return split;
}

/* The paths run with the greatest mus. `scales` comes with the mus of each row. */
static void scale_rows(Scene *base, Medium *scaled, uint64_t rows, double *mua, double *scales) {
    for (uint64_t row = 0; row < rows; row++) scaled->mus = fmax(scaled->mus, scales[row]);
    for (uint64_t row = 0; row < rows; row++) {
        scales[row] = scaled->mus / scales[row];
        mua[row * base->media_count + (size_t)(scaled - base->media)] *= scales[row];
    }
}

static bool read_rows(const Scene *scene, const Parts *parts, uint64_t part, Scene *base, double *mua,
                      TurbidError *error) {
    Medium *scaled = scaling_medium(base);
    double *scales = mua + parts->perturbations * base->media_count;
    for (uint64_t row = 0; row < parts->perturbations; row++) {
        Scene point;
        TRY(sweep_make_point(scene->sweep, part_point(scene, parts, part, row), &point, error));
        if (point.step_limit > base->step_limit) base->step_limit = point.step_limit;
        for (size_t i = 0; i < base->media_count; i++) mua[row * base->media_count + i] = point.media[i].mua;
        scales[row] = scaled ? point.media[scaled - base->media].mus : 1;
        bool is_served = true;
        for (size_t i = 0; i < base->media_count; i++)
            is_served &= &base->media[i] == scaled || point.media[i].mus == base->media[i].mus;
        scene_free(&point);
        if (!is_served)
            return refuse(error, "shared_places: points that differ in mus cannot share paths in this scene");
    }
    if (scaled) scale_rows(base, scaled, parts->perturbations, mua, scales);
    return true;
}

bool part_scene_make(const Scene *scene, const Parts *parts, uint64_t part, Scene *base, double **mua,
                     TurbidError *error) {
    *mua = NULL;
    TRY(sweep_make_point(scene->sweep, part_point(scene, parts, part, 0), base, error));
    base->records = scene->records;
    if (!parts->perturbations) return true;
    double *rows = *mua = calloc(parts->perturbations * (base->media_count + 1), sizeof *rows);
    if (!rows) return fail(error, "out of memory");
    TRY(read_rows(scene, parts, part, base, rows, error));
    for (size_t i = 0; i < parts->perturbations * base->media_count; i++) {
        Medium *medium = &base->media[i % base->media_count];
        if (i < base->media_count || rows[i] < medium->mua) medium->mua = rows[i];
    }
    return take_mua_from_media(base, error);
}

bool scene_point_make(const Scene *scene, uint64_t index, Scene *point, TurbidError *error) {
    TRY(scene->sweep ? sweep_make_point(scene->sweep, index, point, error) : scene_copy(scene, point, error));
    point->records = scene->records; /* an extension or a merge may have changed the head's */
    if (!scene->quanta) return true;
    const size_t blocks = layout_blocks(scene, NULL);
    point->quanta = calloc(blocks, sizeof *point->quanta);
    if (!point->quanta) {
        scene_free(point);
        return fail(error, "out of memory");
    }
    memcpy(point->quanta, scene->quanta + index * blocks, blocks * sizeof *point->quanta);
    return true;
}

Sums point_sums(const Scene *scene, const Parts *parts, const Sums *sums, uint64_t point) {
    if (!scene->sweep) return *sums;
    const Split split = split_point(&scene->sweep->grid, parts, point);
    const Sums whole = sums_part(sums, split.outer, parts->part_counters);
    Sums own = sums_span(&whole, parts->perturbations ? (1 + split.inner) * parts->scene_counters : 0,
                         parts->scene_counters);
    own.items = whole.items;
    own.batches = whole.batches;
    return own;
}

uint64_t part_photons(const Scene *scene, const Parts *parts, const Sums *sums, uint64_t part) {
    return scene->sweep ? sums_part(sums, part, parts->part_counters).items : sums->items;
}

uint64_t most_part_photons(const Scene *scene, const Sums *sums) {
    const Parts parts = parts_of(scene);
    uint64_t most = 0;
    for (uint64_t part = 0; part < parts.count; part++) {
        const uint64_t photons = part_photons(scene, &parts, sums, part);
        if (photons > most) most = photons;
    }
    return most;
}
