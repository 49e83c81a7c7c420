#include "run/broadcast.h"

#include "input/input.h"
#include "input/points_text.h"
#include "scene/tables.h"

#include <stdlib.h>
#include <string.h>

bool text_broadcast(World *world, char **text, TurbidError *error) {
    uint64_t size = *text ? strlen(*text) + 1 : 1;
    if (!world_broadcast(world, &size, sizeof size, error)) return false;
    if (world_rank(world) != 0) *text = malloc(size);
    return world_agree(world, *text || fail(error, "out of memory"), error) &&
           world_broadcast(world, *text, size, error);
}

static bool volume_broadcast(World *world, Geometry *geometry, TurbidError *error) {
    if (geometry->type != GEOMETRY_VOXELS) return true;
    const bool has_room = geometry->volume || geometry_allocate_volume(geometry);
    if (!world_agree(world, has_room || fail(error, "out of memory for the volume"), error)) return false;
    const Volume *volume = geometry->volume;
    const size_t bytes = volume->voxels * sizeof(float);
    return world_broadcast(world, volume->tissues, volume_tissue_bytes(volume), error) &&
           (!volume->mua || (world_broadcast(world, volume->mua, bytes, error) &&
                             world_broadcast(world, volume->mus, bytes, error)));
}

/* NULL if this point is the first with its volume. */
static const Geometry *earlier_twin(const Scene *scene, uint64_t point) {
    const char *digest = scene_point(scene, point)->geometry.digest;
    if (strcmp(digest, scene->geometry.digest) == 0) return &scene->geometry;
    while (point-- > 0)
        if (strcmp(digest, scene_point(scene, point)->geometry.digest) == 0)
            return &scene_point(scene, point)->geometry;
    return NULL;
}

static bool points_broadcast(World *world, Scene *scene, TurbidError *error) {
    const bool sends = world_rank(world) == 0;
    char *yaml = sends ? points_to_yaml(scene->sweep) : NULL;
    bool ok = text_broadcast(world, &yaml, error) &&
              world_agree(world, sends || points_from_yaml("sweep", yaml, scene->sweep, error), error);
    free(yaml);
    for (uint64_t i = 0; ok && scene->geometry.type == GEOMETRY_VOXELS && i < scene_points(scene); i++) {
        Geometry *geometry = &scene->sweep->points[i].geometry;
        const Geometry *twin = earlier_twin(scene, i);
        if (!twin)
            ok = volume_broadcast(world, geometry, error);
        else if (!sends)
            geometry->volume = volume_share(twin->volume);
    }
    return ok;
}

/* Rank 0 sends its table `index`, which the others add to their set. */
static bool table_broadcast(World *world, TableSet *tables, size_t index, TurbidError *error) {
    const SharedTable *sent = index < tables->count ? tables->items[index] : NULL;
    uint64_t shape[2] = {sent ? sent->rows : 1, sent ? sent->columns : 1};
    if (!world_broadcast(world, shape, sizeof shape, error)) return false;
    const size_t bytes = shape[0] * shape[1] * sizeof(double);
    double *own = sent ? NULL : malloc(bytes);
    if (!world_agree(world, sent || own || fail(error, "out of memory for a table"), error) ||
        !world_broadcast(world, sent ? sent->values : own, bytes, error)) {
        free(own);
        return false;
    }
    const bool is_held = !own || table_set_add(tables, shared_table_create(own, shape[0], shape[1]));
    return world_agree(world, is_held || fail(error, "out of memory"), error);
}

/* The scene's text can name these once every rank holds them. */
static bool tables_broadcast(World *world, const Scene *scene, TableSet *tables, TurbidError *error) {
    const bool is_listed = world_rank(world) != 0 || scene_list_named_tables(scene, true, tables);
    uint64_t count = tables->count;
    bool ok = world_agree(world, is_listed || fail(error, "out of memory"), error) &&
              world_broadcast(world, &count, sizeof count, error);
    for (size_t i = 0; ok && i < count; i++) ok = table_broadcast(world, tables, i, error);
    return ok;
}

bool scene_broadcast(World *world, Scene *scene, TurbidError *error) {
    if (world_size(world) == 1) return true;
    const bool sends = world_rank(world) == 0;
    char *yaml = sends ? scene_to_yaml(scene) : NULL;
    TableSet tables = {0};
    const bool ok = tables_broadcast(world, scene, &tables, error) && text_broadcast(world, &yaml, error) &&
                    world_agree(world, sends || scene_read_stored("scene", yaml, scene, error), error) &&
                    volume_broadcast(world, &scene->geometry, error) &&
                    (!scene->sweep || points_broadcast(world, scene, error));
    table_set_free(&tables);
    free(yaml);
    return ok;
}
