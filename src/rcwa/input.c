#include "rcwa/input.h"

#include "config/grid_text.h"
#include "config/sweep.h"
#include "rcwa/keys.h"

#include <stdlib.h>
#include <string.h>

struct GratingInput {
    DocumentSweep sweep;
    Grating first;
};

static const Vocabulary VOCABULARY = {
    .optional_texts = WORD_LIST("orders", "shape", "polarization"),
    .numbers = {[DIMENSION_NONE] = WORD_LIST("n", "k", "n_above", "n_below"),
                [DIMENSION_LENGTH] = WORD_LIST("thickness", "radius", "width", "wavelength", "period"),
                [DIMENSION_ANGLE] = WORD_LIST("theta", "phi")}};

static bool read_point(const GratingInput *input, uint64_t point, Grating *grating, TurbidError *error) {
    Tree tree = {0};
    GratingDocument document = {0};
    const Node *root = sweep_point_keys(&input->sweep, point, &tree, error);
    const bool ok = root && record_read(&(Reader){.error = error}, &GRATING_DOCUMENT_RECORD, root, &document);
    *grating = document.grating;
    tree_free(&tree);
    return ok;
}

static bool check_like_first(const GratingInput *input, const Grating *grating, TurbidError *error) {
    if (grating->units != input->first.units)
        return refuse_node(error, input->sweep.node, "points may not differ in 'units'");
    return (grating->period[1] > 0) == (input->first.period[1] > 0) ||
           refuse_node(error, input->sweep.node, "points may not mix line and crossed gratings");
}

bool grating_input_point(const GratingInput *input, uint64_t point, Grating *grating, TurbidError *error) {
    if (read_point(input, point, grating, error) && check_like_first(input, grating, error)) return true;
    sweep_explain(&input->sweep, point, error);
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

static bool read_first(GratingInput *input, const Document *document, TurbidError *error) {
    TRY(check_root(document->root, error));
    TRY(document_sweep_create(document, &VOCABULARY, &input->sweep, error));
    if (read_point(input, 0, &input->first, error)) return true;
    sweep_explain(&input->sweep, 0, error);
    return false;
}

static GratingInput *read_input(const Document *document, TurbidError *error) {
    GratingInput *input = calloc(1, sizeof *input);
    if (!input)
        error_set(error, TURBID_FAILED, "out of memory");
    else if (read_first(input, document, error))
        return input;
    grating_input_free(input);
    return NULL;
}

/* Whether its points need keys or items that the first one, spelt out, would lack. */
static bool needs_keys_as_given(const DocumentSweep *sweep) {
    const SweepGrid *grid = &sweep->grid;
    for (uint32_t i = 0; i < grid->key_count; i++) {
        const SweptKey *key = &grid->keys[i];
        if (strstr(key->name, ".type") || strstr(key->name, ".size.")) return true;
        for (uint64_t place = 0; !key->is_numeric && place < grid->sizes[key->axis]; place++)
            if (sweep->values[i][place]->kind == NODE_EMPTY) return true;
    }
    return false;
}

/* Stored as given, a key that a setting has displaced would stand beside it as its equal. */
static bool check_storable(const GratingInput *input, TurbidError *error) {
    if (!input->sweep.base.changes || !needs_keys_as_given(&input->sweep)) return true;
    char *text = grating_input_to_yaml(input);
    if (!text) return fail(error, "out of memory");
    GratingInput *stored = grating_input_read_stored("", text, error);
    const bool ok =
        stored ||
        refuse_node(
            error, input->sweep.node,
            "with this sweep, " OPTION("set") " cannot displace a shape's keys; remove them with " OPTION(
                "set") " KEY=null");
    grating_input_free(stored);
    free(text);
    return ok;
}

GratingInput *grating_input_create(const Document *document, TurbidError *error) {
    GratingInput *input = read_input(document, error);
    if (input && check_storable(input, error)) return input;
    grating_input_free(input);
    return NULL;
}

GratingInput *grating_input_read_stored(const char *name, const char *text, TurbidError *error) {
    Document document;
    const bool ok =
        document_parse_stored(name, text, NULL, &document, error) && sweep_check_stored(&document, error);
    GratingInput *input = ok ? read_input(&document, error) : NULL;
    document_free(&document);
    return input;
}

void grating_input_free(GratingInput *input) {
    if (!input) return;
    grating_free(&input->first);
    document_sweep_free(&input->sweep);
    free(input);
}

static void write_as_given(Writer *writer, const GratingInput *input) {
    write_map_start(writer, false);
    for (const Node *entry = input->sweep.base.root->first; entry; entry = entry->next) {
        write_text(writer, entry->key);
        write_node(writer, entry);
    }
    write_plain(writer, "sweep");
    grid_write(writer, &input->sweep.grid);
    write_map_end(writer);
}

char *grating_input_to_yaml(const GratingInput *input) {
    Writer writer;
    writer_start(&writer, NULL);
    if (needs_keys_as_given(&input->sweep))
        write_as_given(&writer, input);
    else
        record_write(&writer, &GRATING_DOCUMENT_RECORD,
                     &(GratingDocument){input->first, input->sweep.node ? &input->sweep.grid : NULL});
    return writer_finish(&writer);
}

const SweepGrid *grating_input_grid(const GratingInput *input) { return &input->sweep.grid; }

const char *grating_input_csv(const GratingInput *input) { return input->sweep.file; }
