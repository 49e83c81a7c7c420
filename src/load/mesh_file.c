/* The files or arrays that a mesh names, read into an image. */
#include "config/number.h"
#include "formats/mmc/dat.h"
#include "formats/text/word_file.h"
#include "h5/dataset.h"
#include "load/files.h"
#include "load/volume_file.h"
#include "result/mesh.h"
#include "result/result.h"

#include <limits.h>

typedef enum { PART_NODES, PART_ELEMENTS, PART_LABELS, PARTS } Part;

static const struct {
    const char *file, *dataset, *in_result[2];
    const char *usual[7]; /* the datasets that need no key; Octave puts each variable in a group */
} PART_KEYS[PARTS] = {
    {"nodes", "nodes_dataset", {MESH_GROUP "/nodes"}, {"nodes", "node", "nodes/value", "node/value"}},
    {"elements",
     "elements_dataset",
     {MESH_GROUP "/elements"},
     {"elements", "elem", "elements/value", "elem/value"}},
    {"element_labels",
     "element_labels_dataset",
     {MESH_GROUP "/labels"},
     {"labels", "element_labels", "elemprop", "labels/value", "element_labels/value", "elemprop/value"}}};

typedef struct {
    const Reader *reader;
    const Node *geometry;
    MeshRows rows;       /* its error is `cause` */
    TurbidError cause;   /* does not name the file */
    bool has_own_labels; /* the elements came with a fifth column */
} MeshFiles;

/* Where one part comes from. */
typedef struct {
    Part part;
    const Node *name, *dataset; /* the second may be NULL */
    bool is_asked_for;          /* otherwise it is labels that the elements' file may hold */
    bool is_result;
    char path[PATH_MAX + 1];
} Place;

static bool take_elements(MeshFiles *files, const Place *place, RowTable table) {
    if (place->is_result)
        files->rows.image->first_number = 0;
    else if (!node_find(files->geometry, "first_node"))
        TRY(rows_find_first_number(&files->rows, table));
    files->has_own_labels = rows_have_labels(table);
    return rows_take_elements(&files->rows, table);
}

static bool take_table(MeshFiles *files, const Place *place, RowTable table) {
    if (place->part == PART_NODES) return rows_take_nodes(&files->rows, table);
    if (place->part == PART_ELEMENTS) return take_elements(files, place, table);
    return rows_take_labels(&files->rows, table.array, files->has_own_labels && !place->is_asked_for);
}

static bool take_matrix(MeshFiles *files, const Place *place, const Matrix *matrix) {
    const NumberArray array = {.type = ELEMENT_FLOAT64,
                               .rank = matrix->rank,
                               .shape = {matrix->shape[0], matrix->shape[1], 1},
                               .count = matrix->shape[0] * matrix->shape[1],
                               .elements = matrix->values};
    if (take_table(files, place, (RowTable){&array, matrix->is_reversed})) return true;
    const TurbidError cause = files->cause;
    error_set(&files->cause, cause.status, "dataset '%s': %s", matrix->name, cause.message);
    return false;
}

static bool check_result(MeshFiles *files, Place *place) {
    Result result = {0};
    place->is_result = !place->dataset && result_read_header(place->path, &result, &(TurbidError){0});
    const bool has_mesh = place->is_result && geometry_has_mesh(&result.scene.geometry);
    const Units units = result.scene.units;
    result_free(&result);
    if (!place->is_result) return true;
    if (!has_mesh) return refuse(&files->cause, "it is a result without a mesh");
    return units == scene_so_far(files->reader)->units ||
           refuse(&files->cause, "it is a result in %s, and the scene must have its units",
                  UNITS_NAMES[units]);
}

static bool read_hdf5(MeshFiles *files, Place *place) {
    uint64_t bytes;
    TRY(plain_file_size(place->path, &bytes, &files->cause) && check_result(files, place));
    const char *const given[] = {place->dataset ? place->dataset->text : NULL, NULL};
    const char *const *names = place->dataset     ? given
                               : place->is_result ? PART_KEYS[place->part].in_result
                                                  : PART_KEYS[place->part].usual;
    Matrix matrix;
    bool ok = matrix_read(place->path, names, &matrix, &files->cause);
    if (ok && matrix.name)
        ok = take_matrix(files, place, &matrix);
    else if (ok && (place->dataset || place->is_result))
        ok = refuse(&files->cause, "it has no dataset '%s'", names[0]);
    else if (ok && place->is_asked_for)
        ok = refuse(&files->cause, "it has no dataset '%s' or '%s'; name another with '%s'", names[0],
                    names[1], PART_KEYS[place->part].dataset);
    free(matrix.values);
    return ok;
}

static bool read_place(MeshFiles *files, Place *place) {
    if (place->name->array)
        return !place->is_asked_for || take_table(files, place, (RowTable){.array = place->name->array});
    /* `file` is HDF5 whatever its name, since it holds several parts. */
    if (place->dataset || is_hdf5_name(place->path) || place->name == node_find(files->geometry, "file"))
        return read_hdf5(files, place);
    if (place->part == PART_NODES) return dat_read_nodes(place->path, &files->rows);
    if (place->part == PART_ELEMENTS) return dat_read_elements(place->path, &files->rows);
    return !place->is_asked_for ||
           refuse(&files->cause, "labels by themselves must be in an HDF5 file, or be an array");
}

static const Node *name_of(const Node *geometry, Part part) {
    const Node *name = node_find(geometry, PART_KEYS[part].file), *file = node_find(geometry, "file");
    const bool is_in_file = file && node_find(geometry, PART_KEYS[part].dataset);
    /* Labels that no key names can only be those that are stored with the elements. */
    if (!name && part == PART_LABELS && !is_in_file)
        name = node_find(geometry, PART_KEYS[PART_ELEMENTS].file);
    return name ? name : file;
}

static bool read_part(MeshFiles *files, Part part) {
    const Reader *reader = files->reader;
    const Node *geometry = files->geometry, *name = name_of(geometry, part),
               *dataset = node_find(geometry, PART_KEYS[part].dataset);
    if (!name)
        return refuse_node(reader->error, geometry,
                           "the key '%s', or a 'file' with the whole mesh, is missing", PART_KEYS[part].file);
    if (name->array && dataset)
        return refuse_node(reader->error, dataset, "'%s' is an array, which has no datasets", name->key);
    Place place = {part, name, dataset,
                   part != PART_LABELS || dataset || node_find(geometry, PART_KEYS[part].file),
                   .path = "the array"};
    if (!name->array) {
        node_path(name, place.path, sizeof place.path);
        TRY(input_files_add(opened_files(reader), place.path, reader->error));
    }
    return read_place(files, &place) || refuse_file(reader, name, place.path, &files->cause);
}

static bool refuse_names(const Reader *reader, const Node *geometry) {
    for (Part part = PART_NODES; part < PARTS; part++) {
        const Node *name = name_of(geometry, part);
        if (!name) name = node_find(geometry, PART_KEYS[part].dataset);
        if (name) return refuse_node(reader->error, name, "the input has its own mesh");
    }
    return true;
}

bool mesh_file_read(const Reader *reader, const Node *node, Image *image) {
    if (image->mesh.element_count) return refuse_names(reader, node);
    if (image->labels) return refuse_node(reader->error, node, "the input has its own volume");
    const Node *first = node_find(node, "first_node"), *file = node_find(node, "file");
    if (file && file->array)
        return refuse_node(reader->error, file, "give a mesh's arrays as 'nodes' and 'elements'");
    image->first_number = 1;
    if (first && !(parse_count(first->text, &image->first_number) && image->first_number <= 1))
        return refuse_node(reader->error, first, "expected 0 or 1");
    MeshFiles files = {reader, node, .rows = {image, .error = &files.cause}};
    for (Part part = PART_NODES; part < PARTS; part++) TRY(read_part(&files, part));
    return true;
}
