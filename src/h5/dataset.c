#include "h5/dataset.h"

#include "base/memory.h"
#include "h5/library.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char names[2][PATH_MAX];
    size_t count;
} Candidates;

static herr_t note_candidate(hid_t root, const char *name, const H5L_info_t *link, void *context) {
    Candidates *found = context;
    if (link->type != H5L_TYPE_HARD) return 0;
    Container probe = {.root = root};
    const Array array = array_open(&probe, name, H5T_NATIVE_FLOAT);
    release(&probe, array.dataset);
    if (array.shape.rank == 3) snprintf(found->names[found->count++], PATH_MAX, "%s", name);
    return found->count == 2;
}

static bool find_only(Container *file, Candidates *found, TurbidError *error) {
    if (H5Lvisit(file->root, H5_INDEX_NAME, H5_ITER_INC, note_candidate, found) < 0)
        return refuse(error, "it is damaged");
    if (!found->count) return refuse(error, "it has no dataset of three dimensions");
    return found->count == 1 ||
           refuse(error, "it has several volumes, such as '%s' and '%s'; name the dataset", found->names[0],
                  found->names[1]);
}

/* MATLAB marks each variable that it saves, and Octave the group around it. Their first index is fastest, so
 * the dataset has their axes in reverse. */
static bool is_reversed(const Container *file, const Array *array, const char *name) {
    const char *slash = strrchr(name, '/');
    char group[PATH_MAX];
    snprintf(group, sizeof group, "%.*s.", slash ? (int)(slash + 1 - name) : 0, name);
    return H5Aexists(array->dataset, "MATLAB_class") > 0 ||
           H5Aexists_by_name(file->root, group, "OCTAVE_NEW_FORMAT", H5P_DEFAULT) > 0;
}

/* HDF5 expands a whole chunk at a time, and one chunk may be larger than its dataset. */
static uint64_t chunk_bytes(Container *file, const Array *array) {
    const hid_t properties = H5Dget_create_plist(array->dataset), type = H5Dget_type(array->dataset);
    hsize_t chunk[3] = {1, 1, 1};
    const uint64_t bytes =
        H5Pget_chunk(properties, 3, chunk) > 0 ? chunk[0] * chunk[1] * chunk[2] * H5Tget_size(type) : 0;
    release(file, type);
    release(file, properties);
    return bytes;
}

/* In one call, so that each chunk is expanded once, whatever its shape. */
static bool read_values(const Array *array, const char *name, void *values, TurbidError *error) {
    return H5Dread(array->dataset, array->type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0 ||
           refuse(error,
                  "the dataset '%s' is damaged, holds no numbers, or needs a filter that is not installed",
                  name);
}

static bool read_reversed(const Array *array, const char *name, const uint64_t size[3], float *values,
                          TurbidError *error) {
    float *stored = calloc(size[0] * size[1] * size[2], sizeof *stored);
    if (!stored) return fail(error, "out of memory");
    const bool ok = read_values(array, name, stored, error);
    for (uint64_t y = 0; ok && y < size[1]; y++)
        for (uint64_t x = 0; x < size[0]; x++)
            for (uint64_t z = 0; z < size[2]; z++)
                values[(x * size[1] + y) * size[2] + z] = stored[(z * size[1] + y) * size[0] + x];
    free(stored);
    return ok;
}

static bool read_array(Container *file, const Array *array, const char *name, Allocator allocate,
                       void *context, TurbidError *error) {
    if (array->dataset < 0) return refuse(error, "it has no dataset '%s'", name);
    if (array->shape.rank != 3)
        return refuse(error, "the dataset '%s' has %d dimensions, not 3", name, array->shape.rank);
    const bool reverses = is_reversed(file, array, name);
    const uint64_t *sizes = array->shape.sizes;
    const uint64_t size[3] = {sizes[reverses ? 2 : 0], sizes[1], sizes[reverses ? 0 : 2]},
                   elements = shape_elements(&array->shape);
    const uint64_t scratch =
        (reverses ? sizeof(float) : 0) + (elements ? chunk_bytes(file, array) / elements : 0);
    float *values = allocate(context, size, scratch, error);
    return values && (reverses ? read_reversed(array, name, size, values, error)
                               : read_values(array, name, values, error));
}

static bool refuse_unopened(const char *path, TurbidError *error) {
    return refuse(error, "%s",
                  is_hdf5_file(path) ? "it is damaged or cut short"
                                     : "it is not an HDF5 file, as MATLAB writes one with save -v7.3");
}

bool dataset_read(const char *path, const char *name, Allocator allocate, void *context, TurbidError *error) {
    ENTER_HDF5();
    Container file = container_open(path);
    if (file.failed) return refuse_unopened(path, error);
    Candidates found = {0};
    bool ok = name || find_only(&file, &found, error);
    if (ok) {
        const char *chosen = name ? name : found.names[0];
        const Array array = array_open(&file, chosen, H5T_NATIVE_FLOAT);
        ok = read_array(&file, &array, chosen, allocate, context, error);
        release(&file, array.dataset);
    }
    container_close(&file);
    return ok;
}

static bool read_matrix(Container *file, const Array *array, Matrix *matrix, TurbidError *error) {
    const Shape *shape = &array->shape;
    if (shape->rank < 1 || shape->rank > 2)
        return refuse(error, "the dataset '%s' has %d dimensions, not 1 or 2", matrix->name, shape->rank);
    matrix->rank = (size_t)shape->rank;
    matrix->shape[0] = shape->sizes[0];
    matrix->shape[1] = shape->rank == 2 ? shape->sizes[1] : 1;
    matrix->is_reversed = is_reversed(file, array, matrix->name);
    const double count = (double)matrix->shape[0] * (double)matrix->shape[1];
    if (count == 0 || count > UINT32_MAX)
        return refuse(error, "the dataset '%s' has %.3g numbers, but may have 1 to 4e9", matrix->name, count);
    const uint64_t bytes = (uint64_t)count * sizeof *matrix->values;
    TRY(memory_check_input(bytes + chunk_bytes(file, array), error));
    matrix->values = malloc(bytes);
    return matrix->values ? read_values(array, matrix->name, matrix->values, error)
                          : fail(error, "out of memory");
}

bool matrix_read(const char *path, const char *const *names, Matrix *matrix, TurbidError *error) {
    ENTER_HDF5();
    *matrix = (Matrix){0};
    Container file = container_open(path);
    if (file.failed) return refuse_unopened(path, error);
    bool ok = true;
    for (; *names && !matrix->name; names++) {
        const Array array = array_open(&file, *names, H5T_NATIVE_DOUBLE);
        if (array.dataset < 0) continue;
        matrix->name = *names;
        ok = read_matrix(&file, &array, matrix, error);
        release(&file, array.dataset);
    }
    container_close(&file);
    return ok;
}
