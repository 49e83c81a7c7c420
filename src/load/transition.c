#include "load/transition.h"

#include "geometry/kinds.h"

#include <limits.h>

SharedTable *table_read_from_result(const char *path, const char *digest, TurbidError *error);

static Reader old_reader(const Reader *reader) { return *(const Reader *)scene_input(reader)->loader_state; }

static bool read_image(const Reader *reader, const Node *node, Image *image, Geometry *geometry) {
    const Reader old = old_reader(reader);
    return image_read(&old, node, image, geometry);
}

static SharedTable *read_table(const Reader *reader, const Key *key, const Node *name, Tree *tree,
                               Node *rows) {
    SharedTable *table = table_file_read(key, name, tree, rows, reader->error);
    if (!table || input_files_add(old_reader(reader).files, rows->origin.name, reader->error)) return table;
    shared_table_release(table);
    return NULL;
}

static SharedTable *read_stored_table(const Reader *reader, const Node *node, const Node *file,
                                      const char *digest) {
    char path[PATH_MAX + 1];
    node_path(file, path, sizeof path);
    if (!input_files_add(old_reader(reader).files, path, reader->error)) return NULL;
    TurbidError cause;
    SharedTable *table = table_set_find(scene_input(reader)->tables, digest);
    if (!table) table = table_read_from_result(path, digest, &cause);
    if (!table)
        error_at(reader->error, node->origin, node, "cannot read the table from %s: %s", path, cause.message);
    return table;
}

static bool read_orders(const Reader *reader, const Node *source, Tree *tree, Node *rows, double *n) {
    const Reader old = old_reader(reader);
    return order_file_read(&old, source, tree, rows, n);
}

static bool read_scene(const Reader *reader, const Node *node, void *scene) {
    static const Loader LOADER = {read_image, read_table, read_stored_table, read_orders};
    Reader old = *reader;
    const SceneInput input = {.geometries = GEOMETRY_KINDS,
                              .loader = old.is_stored ? NULL : &LOADER,
                              .loader_state = &old,
                              .image = old.image,
                              .twin = old.twin,
                              .heads_sweep = old.heads_sweep};
    return scene_read_tree(&input, node, scene, reader->error);
}

const Record SCENE_RECORD = {.read = read_scene, .write = scene_write_keys};
