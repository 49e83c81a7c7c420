/* What a volume's HDF5 file holds, as h5py, MATLAB and Octave write one. */
#include "fuzz/checks.h"
#include "fuzz/edits.h"
#include "h5/array.h"

#define SCENE(files)                                                                                         \
    "units: mm\nsource: {type: pencil}\nmedia: {m: {mua: 1, mus: 1, g: 0, n: 1}}\n"                          \
    "geometry: {type: voxels, spacing: 1, labels: {1: m, 2: m}, file: named.h5, " files "}\n"

static const char *const SCENES[] = {SCENE(""), SCENE("dataset: plain"), SCENE("dataset: octave/value"),
                                     SCENE("dataset: plain, mua_file: named.h5, mua_dataset: matlab")};

static void add_volume(Container *file, const char *name, const char *mark) {
    static const float VALUES[] = {1, 1, 2, 0, 1, 2, 2, 1, 1, 1, 2, 1};
    const Array array = array_create(file, file->root, name, TYPE_FLOAT, (Shape){3, {2, 3, 2}}, true);
    array_write(file, &array, (Range){0, shape_elements(&array.shape)}, VALUES);
    if (mark) attribute_write(file, array.dataset, mark, TYPE_UINT8, &(uint8_t){1});
    release(file, array.dataset);
}

static void write_original(const char *path) {
    Container file = container_create(path);
    const Handle group = group_create(&file, file.root, "octave");
    attribute_write(&file, group, "OCTAVE_NEW_FORMAT", TYPE_UINT8, &(uint8_t){1});
    release(&file, group);
    add_volume(&file, "octave/value", NULL);
    add_volume(&file, "matlab", "MATLAB_class");
    add_volume(&file, "plain", NULL);
    demand(container_close(&file), "cannot write", path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    check_edited(write_original, SCENES, sizeof SCENES / sizeof *SCENES, (ByteStream){bytes, size});
    return 0;
}
