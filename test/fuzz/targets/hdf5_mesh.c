/* What a mesh's HDF5 file holds, as h5py and MATLAB write one. */
#include "fuzz/checks.h"
#include "fuzz/edits.h"
#include "h5/array.h"

#define SCENE(keys)                                                                                          \
    "units: mm\nsource: {type: pencil, position: [1, 1, 0]}\nmedia: {m: {mua: 1, mus: 1, g: 0, n: 1}}\n"     \
    "geometry: {type: mesh, labels: {1: m, 2: m}, file: named.h5, " keys "}\n"

static const char *const SCENES[] = {SCENE(""), SCENE("first_node: 0"), SCENE("elements_dataset: matlab"),
                                     SCENE("element_labels_dataset: labels")};

static void add_table(Container *file, const char *name, Shape shape, const double *values,
                      const char *mark) {
    const Array array = array_create(file, file->root, name, TYPE_DOUBLE, shape, true);
    array_write(file, &array, (Range){0, shape_elements(&shape)}, values);
    if (mark) attribute_write(file, array.dataset, mark, TYPE_UINT8, &(uint8_t){1});
    release(file, array.dataset);
}

static void write_original(const char *path) {
    static const double NODES[] = {0, 0, 0, 4, 0, 0, 0, 4, 0, 0, 0, 4, 0, 0, -4},
                        ELEMENTS[] = {0, 1, 2, 3, 0, 1, 2, 4}, COLUMNS[] = {1, 1, 2, 2, 3, 3, 4, 5, 1, 2},
                        LABELS[] = {1, 2};
    Container file = container_create(path);
    add_table(&file, "nodes", (Shape){2, {5, 3}}, NODES, NULL);
    add_table(&file, "elements", (Shape){2, {2, 4}}, ELEMENTS, NULL);
    add_table(&file, "matlab", (Shape){2, {5, 2}}, COLUMNS, "MATLAB_class");
    add_table(&file, "labels", list_shape(2), LABELS, NULL);
    demand(container_close(&file), "cannot write", path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    check_edited(write_original, SCENES, sizeof SCENES / sizeof *SCENES, (ByteStream){bytes, size});
    return 0;
}
