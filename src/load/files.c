#include "load/files.h"

#include "config/vocabulary.h"
#include "geometry/kinds.h"
#include "result/tables.h"

#include <limits.h>
#include <stdlib.h>

/* What has been read is remembered, so that a sweep reads no file twice, and none while it runs. Volumes are
 * remembered by the source's twins, and tables that are named by their digests by its set. */
typedef struct {
    InputFiles *opened;
    Memo tables;  /* SharedTable, by the key and the file's name */
    Memo orders;  /* GratingOrders, by the keys `file` and `at` */
    Memo results; /* the names of those that hold tables */
    Memo volumes; /* SourceVolume, by the keys that choose its numbers */
} Files;

typedef struct {
    Document rows;
    double n;
} GratingOrders;

static Files *files_of(const Reader *reader) { return scene_input(reader)->loader_state; }

InputFiles *opened_files(const Reader *reader) { return files_of(reader)->opened; }

bool refuse_file(const Reader *reader, const Node *name, const char *path, const TurbidError *cause) {
    error_at(reader->error, name->origin, name, "cannot read %s: %s", path, cause->message);
    reader->error->status = cause->status;
    return false;
}

static void release_table(void *table) { shared_table_release(table); }

static SharedTable *read_table(const Reader *reader, const Key *key, const Node *name, Tree *tree,
                               Node *rows) {
    Files *files = files_of(reader);
    const uint64_t hash = text_hash(name->text, text_hash(key->name, 0));
    SharedTable *table = memo_find(&files->tables, hash);
    if (table) return shared_table_share(table);
    table = table_file_read(key, name, tree, rows, reader->error);
    if (!table || !memo_add(&files->tables, hash, table, release_table, reader->error)) return NULL;
    if (!name->array && !input_files_add(files->opened, rows->origin.name, reader->error)) return NULL;
    return shared_table_share(table);
}

static bool note_result(Files *files, const char *path, TurbidError *error) {
    const uint64_t hash = text_hash(path, 0);
    if (memo_find(&files->results, hash)) return true;
    return input_files_add(files->opened, path, error) && memo_add(&files->results, hash, files, NULL, error);
}

static SharedTable *read_stored_table(const Reader *reader, const Node *node, const Node *file,
                                      const char *digest) {
    char path[PATH_MAX + 1];
    node_path(file, path, sizeof path);
    if (!note_result(files_of(reader), path, reader->error)) return NULL;
    TurbidError cause;
    SharedTable *table = table_set_find(scene_input(reader)->tables, digest);
    if (!table) table = table_read_from_result(path, digest, &cause);
    if (!table)
        error_at(reader->error, node->origin, node, "cannot read the table from %s: %s", path, cause.message);
    return table;
}

static void release_orders(void *orders) {
    document_free(&((GratingOrders *)orders)->rows);
    free(orders);
}

static bool read_orders(const Reader *reader, const Node *source, Tree *tree, Node *rows, double *n) {
    Memo *memo = &files_of(reader)->orders;
    const Node *at = node_find(source, "at");
    const uint64_t hash = node_hash(node_find(source, "file"), at ? node_hash(at, 0) : 0);
    GratingOrders *orders = memo_find(memo, hash);
    if (orders) {
        *n = orders->n;
        return tree_copy(tree, rows, orders->rows.root, reader->error);
    }
    TRY(order_file_read(reader, source, tree, rows, n));
    orders = calloc(1, sizeof *orders);
    if (!orders) return fail(reader->error, "out of memory");
    orders->n = *n;
    TRY(memo_add(memo, hash, orders, release_orders, reader->error));
    return document_from_tree(rows, NULL, &orders->rows, reader->error);
}

static void release_source_volume(void *volume) {
    shared_table_release(((SourceVolume *)volume)->values);
    free(volume);
}

static const SourceVolume *read_source_volume(const Reader *reader, const Node *source,
                                              const uint64_t size[3], RawOrder order) {
    Memo *memo = &files_of(reader)->volumes;
    uint64_t hash = scene_so_far(reader)->geometry.affine_code != 0;
    for (const char *const *key = WORD_LIST("file", "dataset", "tally", "at", "size", "order"); *key; key++)
        if (node_find(source, *key)) hash = node_hash(node_find(source, *key), text_hash(*key, hash));
    SourceVolume *volume = memo_find(memo, hash);
    if (volume) return volume;
    volume = calloc(1, sizeof *volume);
    if (!volume) error_set(reader->error, TURBID_FAILED, "out of memory");
    const VolumeFile file = {.order = order, .size = {size[0], size[1], size[2]}};
    if (volume && source_volume_read(reader, source, file, volume))
        return memo_add(memo, hash, volume, release_source_volume, reader->error) ? volume : NULL;
    if (volume) release_source_volume(volume);
    return NULL;
}

static void free_files(void *state) {
    Files *files = state;
    memo_free(&files->tables);
    memo_free(&files->orders);
    memo_free(&files->results);
    memo_free(&files->volumes);
    free(files);
}

bool source_with_files(InputFiles *opened, SceneSource *source, TurbidError *error) {
    static const Loader LOADER = {image_read,     read_table,        read_stored_table, read_orders,
                                  mesh_file_read, surface_file_read, read_source_volume};
    Files *files = calloc(1, sizeof *files);
    if (!files) return fail(error, "out of memory");
    files->opened = opened;
    *source = (SceneSource){.geometries = GEOMETRY_KINDS,
                            .loader = &LOADER,
                            .loader_state = files,
                            .free_state = free_files,
                            .twins = twins_create(error),
                            .kept_bytes = KEPT_POINT_BYTES};
    if (!source->twins) scene_source_free(source);
    return source->twins != NULL;
}
