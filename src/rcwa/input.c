#include "rcwa/input.h"

#include "config/grid.h"
#include "config/input_file.h"
#include "config/settings.h"
#include "config/yaml.h"
#include "rcwa/keys.h"

#include <stdlib.h>
#include <string.h>

/* For defaults and swept values, spelt out. */
enum { STORED_NODES = MAX_SWEPT_VALUES + 4 * MAX_NODES };

struct GratingInput {
    Tree tree;  /* also holds the texts that its origins name */
    Node *root; /* with the settings, and without the sweep */
    size_t setting_count;
    const Node *sweep; /* or NULL */
    GridInput points;
    Grating first;
};

static bool read_point(const GratingInput *input, uint64_t point, Grating *grating, TurbidError *error) {
    Tree tree = {.extra_nodes = input->tree.extra_nodes};
    GratingDocument document = {0};
    const Node *root = grid_apply(&input->points, point, input->root, input->setting_count, &tree, error);
    const bool ok = root && record_read(&(Reader){.error = error}, &GRATING_DOCUMENT_RECORD, root, &document);
    *grating = document.grating;
    tree_free(&tree);
    return ok;
}

static bool check_like_first(const GratingInput *input, const Grating *grating, TurbidError *error) {
    if (grating->units != input->first.units)
        return refuse_node(error, input->sweep, "points may not differ in 'units'");
    return (grating->period[1] > 0) == (input->first.period[1] > 0) ||
           refuse_node(error, input->sweep, "points may not mix line and crossed gratings");
}

bool grating_input_point(const GratingInput *input, uint64_t point, Grating *grating, TurbidError *error) {
    if (read_point(input, point, grating, error) && check_like_first(input, grating, error)) return true;
    grid_explain(&input->points, point, error);
    return false;
}

#define SCENE_ADVICE "this is a scene for photons, not a grating; use 'turbid run'"

static bool check_root(const Node *root, TurbidError *error) {
    if (root->kind == NODE_EMPTY) return refuse_node(error, root, "the input is empty");
    if (!expect_kind(root, NODE_MAP, "a grating, with lines such as 'units: um'", error)) return false;
    const bool is_scene =
        node_find(root, "media") || node_find(root, "geometry") || node_find(root, "Domain");
    return !is_scene || node_find(root, "grating") || refuse_node(error, root, SCENE_ADVICE);
}

/* Origins name the settings, so the tree gets copies. */
static bool apply_settings(GratingInput *input, Settings settings, TurbidError *error) {
    const char **items = (const char **)calloc(settings.count + 1, sizeof *items);
    if (!items) return fail(error, "out of memory");
    bool ok = true;
    for (size_t i = 0; ok && i < settings.count; i++) {
        items[i] = tree_keep(&input->tree, settings.items[i], error);
        ok = items[i] != NULL;
    }
    ok = ok && settings_apply((Settings){items, settings.count}, &input->tree, input->root, error);
    free((void *)items);
    input->setting_count = settings.count;
    return ok;
}

static bool read_sweep(GratingInput *input, Settings settings, bool is_stored, TurbidError *error) {
    Node *sweep = node_find(input->root, "sweep");
    if (sweep) node_remove(sweep);
    if (!sweep || (!sweep->count && sweep->kind != NODE_TEXT)) return true;
    if (is_stored && node_find(sweep, "file"))
        return refuse_node(error, sweep, "a stored sweep names no file");
    input->sweep = sweep;
    return grid_read(sweep, MAX_GRATING_POINTS, &input->points, error) &&
           grid_check_settings(&input->points, settings, error);
}

static bool read_first(GratingInput *input, TurbidError *error) {
    if (read_point(input, 0, &input->first, error)) return true;
    grid_explain(&input->points, 0, error);
    return false;
}

static GratingInput *read_text(const char *name, const char *text, size_t size, Settings settings,
                               bool is_stored, TurbidError *error) {
    GratingInput *input = calloc(1, sizeof *input);
    if (!input) {
        error_set(error, TURBID_FAILED, "out of memory");
        return NULL;
    }
    input->tree.extra_nodes = is_stored ? STORED_NODES : 0;
    const Origin origin = {.name = tree_keep(&input->tree, name, error), .line = 1};
    input->root = origin.name ? tree_add(&input->tree, NULL, NULL, origin, error) : NULL;
    if (input->root && tree_read_yaml(&input->tree, input->root, text, size, error) &&
        check_root(input->root, error) && apply_settings(input, settings, error) &&
        read_sweep(input, settings, is_stored, error) && read_first(input, error))
        return input;
    grating_input_free(input);
    return NULL;
}

static bool check_file(const char *path, size_t size, TurbidError *error) {
    const char *ending = strrchr(path, '.');
    if (ending && strcasecmp(ending, ".mci") == 0) return refuse(error, "%s: " SCENE_ADVICE, path);
    return size <= MAX_INPUT_BYTES ||
           refuse(error, "%s: an input may have at most %d MiB", path, MAX_INPUT_MIB);
}

/* Whether its points need keys or items that the first one, spelt out, would lack. */
static bool needs_keys_as_given(const GridInput *points) {
    const SweepGrid *grid = &points->grid;
    for (uint32_t i = 0; i < grid->key_count; i++) {
        const SweptKey *key = &grid->keys[i];
        if (strstr(key->name, ".type") || strstr(key->name, ".size.")) return true;
        for (uint64_t place = 0; !key->is_numeric && place < grid->sizes[key->axis]; place++)
            if (points->values[i][place]->kind == NODE_EMPTY) return true;
    }
    return false;
}

/* Stored as given, a key that a setting has displaced would stand beside it as its equal. */
static bool check_storable(const GratingInput *input, TurbidError *error) {
    if (!input->setting_count || !needs_keys_as_given(&input->points)) return true;
    char *text = grating_input_to_yaml(input);
    if (!text) return fail(error, "out of memory");
    GratingInput *stored = grating_input_read_stored("", text, error);
    const bool ok =
        stored ||
        refuse_node(error, input->sweep,
                    "with this sweep, --set cannot displace a shape's keys; remove them with --set KEY=null");
    grating_input_free(stored);
    free(text);
    return ok;
}

GratingInput *grating_input_read(const char *path, Settings settings, TurbidError *error) {
    size_t size;
    char *text = input_file_read(path, &size, error);
    GratingInput *input =
        text && check_file(path, size, error) ? read_text(path, text, size, settings, false, error) : NULL;
    free(text);
    if (!input || check_storable(input, error)) return input;
    grating_input_free(input);
    return NULL;
}

GratingInput *grating_input_read_stored(const char *name, const char *text, TurbidError *error) {
    return read_text(name, text, strlen(text), (Settings){0}, true, error);
}

void grating_input_free(GratingInput *input) {
    if (!input) return;
    grating_free(&input->first);
    grid_input_free(&input->points);
    tree_free(&input->tree);
    free(input);
}

static void write_as_given(Writer *writer, const GratingInput *input) {
    write_map_start(writer, false);
    for (const Node *entry = input->root->first; entry; entry = entry->next) {
        write_text(writer, entry->key);
        write_node(writer, entry);
    }
    write_plain(writer, "sweep");
    grid_write(writer, &input->points.grid);
    write_map_end(writer);
}

char *grating_input_to_yaml(const GratingInput *input) {
    Writer writer;
    writer_start(&writer, NULL);
    if (needs_keys_as_given(&input->points))
        write_as_given(&writer, input);
    else
        record_write(&writer, &GRATING_DOCUMENT_RECORD,
                     &(GratingDocument){input->first, input->sweep ? &input->points.grid : NULL});
    return writer_finish(&writer);
}

const SweepGrid *grating_input_grid(const GratingInput *input) { return &input->points.grid; }

const char *grating_input_csv(const GratingInput *input) { return input->points.file; }
