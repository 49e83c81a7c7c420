#include "load/input.h"

#include "config/grid.h"
#include "config/input_file.h"
#include "config/keys.h"
#include "config/yaml.h"
#include "formats/mcml/mci.h"
#include "formats/mcx/mcx.h"
#include "load/seeds.h"

#include <stdlib.h>
#include <string.h>

static bool check_root(const Node *root, TurbidError *error) {
    if (root->kind == NODE_EMPTY) return refuse_node(error, root, "the scene is empty");
    if (node_find(root, "grating") && !node_find(root, "geometry"))
        return refuse_node(error, root, "this is a grating, not a scene for photons; use 'turbid grating'");
    return expect_kind(root, NODE_MAP, "a scene, with lines such as 'units: cm'", error);
}

static bool read_yaml(Draft *draft, const char *text, size_t size) {
    draft->root = draft_add(draft, NULL, NULL, NODE_EMPTY, 1);
    return draft->root && tree_read_yaml(&draft->tree, draft->root, text, size, draft->error) &&
           check_root(draft->root, draft->error) && draft_finish(draft, NULL);
}

static bool read_stored(Draft *draft, const char *text, size_t size) {
    draft->is_stored = true;
    draft->tree.extra_nodes = MAX_SWEPT_VALUES + 2 * MAX_NODES; /* for a sweep, spelt out */
    return read_yaml(draft, text, size);
}

typedef bool (*Format)(Draft *draft, const char *text, size_t size);

static const struct {
    const char *ending;
    Format read;
} FOREIGN_FORMATS[] = {{".mci", mcml_read}, {".json", mcx_read}};

static Format format_of(const char *path) {
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < sizeof FOREIGN_FORMATS / sizeof *FOREIGN_FORMATS; i++)
        if (strcasecmp(ending, FOREIGN_FORMATS[i].ending) == 0) return FOREIGN_FORMATS[i].read;
    return read_yaml;
}

bool input_files_add(InputFiles *files, const char *path, TurbidError *error) {
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->paths[i], path) == 0) return true;
    char **paths = (char **)reallocarray((void *)files->paths, files->count + 1, sizeof *paths);
    if (!paths) return fail(error, "out of memory");
    files->paths = paths;
    paths[files->count] = strdup(path);
    return paths[files->count++] || fail(error, "out of memory");
}

void input_files_free(InputFiles *files) {
    for (size_t i = 0; i < files->count; i++) free(files->paths[i]);
    free((void *)files->paths);
    *files = (InputFiles){0};
}

void runs_free(InputRuns *runs) {
    for (size_t i = 0; i < runs->count; i++) {
        scene_free(&runs->items[i].scene);
        free(runs->items[i].mco);
        input_files_free(&runs->items[i].files);
    }
    free(runs->items);
    *runs = (InputRuns){0};
}

static bool read_bytes(Format read, const char *name, const char *text, size_t size, Settings settings,
                       InputRuns *runs, TurbidError *error) {
    if (size > MAX_INPUT_BYTES && read != read_stored)
        return refuse(error, "%s: a scene may have at most %d MiB", name, MAX_INPUT_MIB);
    Draft draft = {.name = name, .settings = settings, .runs = runs, .error = error};
    const bool ok = read(&draft, text, size) && seeds_settle(runs, settings, error);
    tree_free(&draft.tree);
    image_free(&draft.image);
    input_files_free(&draft.files);
    if (!ok) runs_free(runs);
    return ok;
}

bool runs_read_file(const char *path, Settings settings, InputRuns *runs, TurbidError *error) {
    *runs = (InputRuns){0};
    size_t size;
    char *text = input_file_read(path, &size, error);
    const bool ok = text && read_bytes(format_of(path), path, text, size, settings, runs, error);
    free(text);
    return ok;
}

static bool take_only_scene(const char *name, InputRuns *runs, Scene *scene, TurbidError *error) {
    const bool ok = runs->count == 1 || refuse(error, "%s has %zu runs, not one", name, runs->count);
    if (ok) {
        *scene = runs->items->scene;
        runs->items->scene = (Scene){0};
    }
    runs_free(runs);
    return ok;
}

bool scene_read_text(const char *name, const char *text, Settings settings, Scene *scene,
                     TurbidError *error) {
    *scene = (Scene){0};
    InputRuns runs = {0};
    return read_bytes(read_yaml, name, text, strlen(text), settings, &runs, error) &&
           take_only_scene(name, &runs, scene, error);
}

bool scene_read_stored(const char *name, const char *text, Scene *scene, TurbidError *error) {
    *scene = (Scene){0};
    InputRuns runs = {0};
    return read_bytes(read_stored, name, text, strlen(text), (Settings){0}, &runs, error) &&
           take_only_scene(name, &runs, scene, error);
}

bool scene_read_file(const char *path, Settings settings, Scene *scene, TurbidError *error) {
    *scene = (Scene){0};
    InputRuns runs;
    return runs_read_file(path, settings, &runs, error) && take_only_scene(path, &runs, scene, error);
}

char *scene_to_yaml(const Scene *scene) {
    Writer writer;
    writer_start(&writer, scene);
    record_write(&writer, &SCENE_RECORD, scene);
    return writer_finish(&writer);
}
