#include "run/broadcast.h"

#include "load/input.h"
#include "load/points_text.h"
#include "scene/tables.h"

#include <stdlib.h>
#include <string.h>

bool text_broadcast(Communicator *comm, char **text, TurbidError *error) {
    uint64_t size = *text ? strlen(*text) + 1 : 1;
    if (!comm_broadcast(comm, &size, sizeof size, error)) return false;
    if (comm_rank(comm) != 0) *text = malloc(size);
    return comm_agree(comm, *text || fail(error, "out of memory"), error) &&
           comm_broadcast(comm, *text, size, error);
}

static bool volume_broadcast(Communicator *comm, Geometry *geometry, TurbidError *error) {
    if (geometry->type != GEOMETRY_VOXELS) return true;
    const bool has_room = geometry->volume || geometry_allocate_volume(geometry);
    if (!comm_agree(comm, has_room || fail(error, "out of memory for the volume"), error)) return false;
    const Volume *volume = geometry->volume;
    const size_t bytes = volume->voxels * sizeof(float);
    return comm_broadcast(comm, volume->tissues, volume_tissue_bytes(volume), error) &&
           (!volume->mua || (comm_broadcast(comm, volume->mua, bytes, error) &&
                             comm_broadcast(comm, volume->mus, bytes, error)));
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

static bool points_broadcast(Communicator *comm, Scene *scene, TurbidError *error) {
    const bool sends = comm_rank(comm) == 0;
    char *yaml = sends ? points_to_yaml(scene->sweep) : NULL;
    bool ok = text_broadcast(comm, &yaml, error) &&
              comm_agree(comm, sends || points_from_yaml("sweep", yaml, scene->sweep, error), error);
    free(yaml);
    for (uint64_t i = 0; ok && scene->geometry.type == GEOMETRY_VOXELS && i < scene_points(scene); i++) {
        Geometry *geometry = &scene->sweep->points[i].geometry;
        const Geometry *twin = earlier_twin(scene, i);
        if (!twin)
            ok = volume_broadcast(comm, geometry, error);
        else if (!sends)
            geometry->volume = volume_share(twin->volume);
    }
    return ok;
}

/* Rank 0 sends its table `index`, which the others add to their set. */
static bool table_broadcast(Communicator *comm, TableSet *tables, size_t index, TurbidError *error) {
    const SharedTable *sent = index < tables->count ? tables->items[index] : NULL;
    uint64_t shape[2] = {sent ? sent->rows : 1, sent ? sent->columns : 1};
    if (!comm_broadcast(comm, shape, sizeof shape, error)) return false;
    const size_t bytes = shape[0] * shape[1] * sizeof(double);
    double *own = sent ? NULL : malloc(bytes);
    if (!comm_agree(comm, sent || own || fail(error, "out of memory for a table"), error) ||
        !comm_broadcast(comm, sent ? sent->values : own, bytes, error)) {
        free(own);
        return false;
    }
    const bool is_held = !own || table_set_add(tables, shared_table_create(own, shape[0], shape[1]));
    return comm_agree(comm, is_held || fail(error, "out of memory"), error);
}

/* The scene's text can name these once every rank holds them. */
static bool tables_broadcast(Communicator *comm, const Scene *scene, TableSet *tables, TurbidError *error) {
    const bool is_listed = comm_rank(comm) != 0 || scene_list_named_tables(scene, true, tables);
    uint64_t count = tables->count;
    bool ok = comm_agree(comm, is_listed || fail(error, "out of memory"), error) &&
              comm_broadcast(comm, &count, sizeof count, error);
    for (size_t i = 0; ok && i < count; i++) ok = table_broadcast(comm, tables, i, error);
    return ok;
}

bool scene_broadcast(Communicator *comm, Scene *scene, TurbidError *error) {
    if (comm_size(comm) == 1) return true;
    const bool sends = comm_rank(comm) == 0;
    char *yaml = sends ? scene_to_yaml(scene) : NULL;
    TableSet tables = {0};
    const bool ok = tables_broadcast(comm, scene, &tables, error) && text_broadcast(comm, &yaml, error) &&
                    comm_agree(comm, sends || scene_read_stored("scene", yaml, scene, error), error) &&
                    volume_broadcast(comm, &scene->geometry, error) &&
                    (!scene->sweep || points_broadcast(comm, scene, error));
    table_set_free(&tables);
    free(yaml);
    return ok;
}
