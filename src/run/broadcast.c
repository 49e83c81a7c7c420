#include "run/broadcast.h"

#include "geometry/kinds.h"
#include "scene/tables.h"
#include "scene/text.h"

#include <stdlib.h>
#include <string.h>

bool text_broadcast(Communicator *comm, char **text, TurbidError *error) {
    uint64_t size = *text ? strlen(*text) + 1 : 1;
    if (!comm_broadcast(comm, &size, sizeof size, error)) return false;
    if (comm_rank(comm) != 0) *text = malloc(size);
    return comm_agree(comm, *text || fail(error, "out of memory"), error) &&
           comm_broadcast(comm, *text, size, error);
}

static bool bulk_broadcast(Communicator *comm, Geometry *geometry, TurbidError *error) {
    if (!geometry_has_bulk(geometry)) return true;
    const GeometryKind *kind = geometry_kind(geometry);
    const bool has_room = !geometry_lacks_bulk(geometry) || kind->allocate_bulk(geometry);
    TRY(comm_agree(comm, has_room || fail(error, "out of memory for the volume"), error));
    const BulkData bulk = kind->bulk_data(geometry);
    for (size_t i = 0; i < bulk.count; i++)
        TRY(comm_broadcast(comm, bulk.arrays[i].items, bulk.arrays[i].bytes, error));
    return comm_agree(comm, geometry_finish_bulk(geometry, error), error);
}

/* Each distinct volume is sent once. */
static bool points_broadcast(Communicator *comm, Scene *scene, TurbidError *error) {
    const bool sends = comm_rank(comm) == 0;
    char *yaml = sends ? points_to_yaml(scene, NULL) : NULL;
    const bool ok = text_broadcast(comm, &yaml, error) &&
                    comm_agree(comm, sends || points_from_yaml("sweep", yaml, scene->sweep, error), error);
    free(yaml);
    if (!ok) return false;
    for (size_t i = 0; i < sweep_volume_count(scene->sweep); i++) {
        Geometry *geometry = sweep_volume(scene->sweep, i);
        if (strcmp(geometry->digest, scene->geometry.digest) != 0)
            TRY(bulk_broadcast(comm, geometry, error));
        else if (!sends)
            geometry->volume = volume_share(scene->geometry.volume);
    }
    return true;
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

/* Sets `yaml` and `tables`, which the caller frees. */
static bool send_scene(Communicator *comm, Scene *scene, char **yaml, TableSet *tables, TurbidError *error) {
    const bool sends = comm_rank(comm) == 0;
    if (sends) *yaml = scene_to_yaml(scene);
    TRY(tables_broadcast(comm, scene, tables, error));
    TRY(text_broadcast(comm, yaml, error));
    TRY(comm_agree(comm, sends || stored_scene_read("scene", *yaml, GEOMETRY_KINDS, tables, scene, error),
                   error));
    TRY(bulk_broadcast(comm, &scene->geometry, error));
    return !scene->sweep || points_broadcast(comm, scene, error);
}

bool scene_broadcast(Communicator *comm, Scene *scene, TurbidError *error) {
    if (comm_size(comm) == 1) return true;
    char *yaml = NULL;
    TableSet tables = {0};
    const bool ok = send_scene(comm, scene, &yaml, &tables, error);
    table_set_free(&tables);
    free(yaml);
    return ok;
}
