#include "scene/sharing.h"

#include "base/hash.h"
#include "scene/phase.h"
#include "scene/scaling.h"
#include "scene/spectra.h"
#include "scene/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static float tissue_mua(const Scene *scene, uint32_t tissue) {
    return tissue ? (float)scene_region_medium(scene, tissue - 1)->mua + 0.0F : 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is a LeafVisitor
static bool set_leaf_mua(void *scene, uint32_t *tissue, const CutOptics *optics) {
    if (optics) ((CutOptics *)optics)->mua = tissue_mua(scene, *tissue);
    return true;
}

bool take_mua_from_media(Scene *scene, TurbidError *error) {
    Geometry *geometry = &scene->geometry, own = *geometry;
    if (!geometry->has_coefficients || !geometry->volume) return true;
    if (!geometry->kind->allocate_bulk(&own)) {
        volume_release(own.volume);
        return fail(error, "out of memory for the volume");
    }
    const BulkData from = geometry->kind->bulk_data(geometry), to = geometry->kind->bulk_data(&own);
    for (size_t i = 0; i < from.count; i++)
        memcpy(to.arrays[i].items, from.arrays[i].items, from.arrays[i].bytes);
    if (volume_has_outside(geometry->volume)) volume_note_outside(own.volume);
    for (uint64_t i = 0; i < own.volume->voxels; i++)
        own.volume->mua[i] = tissue_mua(scene, volume_tissue(own.volume, i));
    const bool ok = cuts_visit_leaves(&own.volume->cuts, set_leaf_mua, scene);
    volume_bound_maps(own.volume);
    volume_digest(own.volume, own.digest);
    volume_release(geometry->volume);
    *geometry = own;
    return ok || fail(error, "out of memory");
}

/* With a map of mua, absorption does not follow from the path in each medium. */
static bool follows_media(Scene *point, bool *follows, TurbidError *error) {
    const Geometry before = point->geometry;
    TRY(take_mua_from_media(point, error));
    *follows = strcmp(before.digest, point->geometry.digest) == 0;
    return true;
}

/* Of all that decides a point's paths; the rest is wiped from the point. The spectra act only through mua and
 * mus, and so does the wavelength unless it sets the wavenumber of a g1 or of spheres. */
static bool hash_paths(Scene *point, uint64_t *hash, TurbidError *error) {
    for (Medium *medium = point->media; medium < point->media + point->media_count; medium++) {
        medium->mua = 0;
        medium->absorber_count = 0;
        medium->scattering.is_given = false;
        medium->has_density = false;
    }
    Medium *scaled = scaling_medium(point);
    if (scaled) {
        scaled->mus = 1;
        scaled->musp = 0;
    }
    TRY(take_mua_from_media(point, error));
    Scene plain = *point;
    plain.step_limit = 0; /* its default follows mua; the paths get the greatest */
    if (!has_g1(point) && !has_mie_media(point)) plain.wavelength = 0;
    plain.spectrum_count = 0;
    char *text = scene_identity(&plain);
    if (!text) return fail(error, "out of memory");
    *hash = XXH3_64bits_withSeed(text, strlen(text), point->seed);
    free(text);
    return true;
}

static bool may_share(const SweepGrid *grid, const uint64_t *hashes, uint32_t axis, SharedPlaces shared) {
    uint64_t step = shared.stride;
    for (uint32_t later = axis + 1; later < grid->axis_count; later++) step *= grid->sizes[later];
    const uint64_t points = grid_points(grid);
    for (uint64_t point = step; point < points; point++)
        if (point / step % shared.count && hashes[point] != hashes[point - step]) return false;
    return true;
}

/* The largest groups. A CSV that was written by nested loops has them at the stride of one loop. */
static SharedPlaces find_on_axis(const SweepGrid *grid, const uint64_t *hashes, uint32_t axis) {
    const uint64_t size = grid->sizes[axis];
    for (uint64_t count = size; count > 1; count--)
        for (uint64_t stride = 1; size % count == 0 && stride <= size / count; stride++)
            if (size / count % stride == 0 && may_share(grid, hashes, axis, (SharedPlaces){count, stride}))
                return (SharedPlaces){count, stride};
    return (SharedPlaces){1, 1};
}

bool sharing_find(Sweep *sweep, TurbidError *error) {
    const SweepGrid *grid = &sweep->grid;
    uint64_t *hashes = calloc(grid_points(grid), sizeof *hashes);
    bool ok = hashes || fail(error, "out of memory"), can_share = true;
    for (uint64_t i = 0; ok && can_share && i < grid_points(grid); i++) {
        Scene point;
        ok = sweep_make_point(sweep, i, &point, error) && follows_media(&point, &can_share, error) &&
             hash_paths(&point, &hashes[i], error);
        scene_free(&point);
    }
    sweep->reuses_paths = false;
    for (uint32_t axis = 0; ok && can_share && axis < grid->axis_count; axis++) {
        sweep->shared[axis] = find_on_axis(grid, hashes, axis);
        sweep->reuses_paths |= sweep->shared[axis].count > 1;
    }
    free(hashes);
    return ok;
}

static SharedPlaces usual_sharing(const SweepGrid *grid, uint32_t axis) {
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        if (key->axis == axis && fnmatch("media.*.mua", key->name, 0) == 0)
            return (SharedPlaces){grid->sizes[axis], 1};
    return (SharedPlaces){1, 1};
}

static bool read_places(const Node *pair, uint64_t size, SharedPlaces *shared, TurbidError *error) {
    const Key number = {.least_count = 1, .most_count = size};
    const Reader reader = {.error = error};
    if (pair->kind != NODE_LIST || pair->count != 2)
        return refuse_node(error, pair, "expected a count and a stride");
    TRY(COUNT_VALUE.read(&reader, &number, pair->first, &shared->count));
    TRY(COUNT_VALUE.read(&reader, &number, pair->last, &shared->stride));
    return size % (shared->count * shared->stride) == 0 ||
           refuse_node(error, pair, "they do not fit the axis");
}

bool sharing_read(const Node *node, Sweep *sweep, TurbidError *error) {
    const SweepGrid *grid = &sweep->grid;
    if (node && (node->kind != NODE_LIST || node->count != grid->axis_count))
        return refuse_node(error, node, "expected a list with an item for each axis of the sweep");
    const Node *pair = node ? node->first : NULL;
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) {
        sweep->shared[axis] = usual_sharing(grid, axis);
        if (!pair) continue;
        TRY(read_places(pair, grid->sizes[axis], &sweep->shared[axis], error));
        pair = pair->next;
    }
    return true;
}

bool has_shared_places(const void *scene) {
    const Sweep *sweep = ((const Scene *)scene)->sweep;
    for (uint32_t axis = 0; sweep && sweep->reuses_paths && axis < sweep->grid.axis_count; axis++)
        if (sweep->shared[axis].count != usual_sharing(&sweep->grid, axis).count) return true;
    return false;
}

void sharing_write(Writer *writer, const Key *key, const void *scene) {
    (void)key;
    const Sweep *sweep = ((const Scene *)scene)->sweep;
    write_list_start(writer, true);
    for (const SharedPlaces *shared = sweep->shared; shared < sweep->shared + sweep->grid.axis_count;
         shared++)
        write_real_list(writer, (const double[]){(double)shared->count, (double)shared->stride}, 2);
    write_list_end(writer);
}
