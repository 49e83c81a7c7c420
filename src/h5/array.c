#include "h5/array.h"

#include "base/memory.h"
#include "h5/backlog.h"
#include "h5/library.h"

#include <hdf5_hl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A block of elements that follow one another in C order. */
typedef struct {
    hsize_t start[MAX_RANK];
    Shape shape;
} Box;

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

uint64_t shape_elements(const Shape *shape) {
    uint64_t elements = 1;
    for (int axis = 0; axis < shape->rank; axis++) elements *= shape->sizes[axis];
    return elements;
}

/* The largest box of at most `most` elements that starts at `first`. */
static Box box_at(const Shape *shape, uint64_t first, uint64_t most) {
    Box box = {.shape.rank = shape->rank};
    bool grows = true;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        const uint64_t size = shape->sizes[axis];
        box.start[axis] = first % size;
        box.shape.sizes[axis] = grows ? least(most, size - box.start[axis]) : 1;
        grows = grows && box.shape.sizes[axis] == size;
        first /= size;
        most /= size;
    }
    return box;
}

/* A chunk at an array's edge is padded to full size, so rows are shared out evenly among the chunks. */
static uint64_t chunk_elements(const Shape *shape) {
    uint64_t row = 1;
    for (int axis = shape->rank - 1; axis >= 0 && row; row *= shape->sizes[axis--]) {
        const uint64_t rows = shape->sizes[axis], most = CHUNK_ELEMENTS / row;
        if (rows <= most) continue;
        const uint64_t chunks = (rows + most - 1) / most;
        return row == 1 ? most : (rows + chunks - 1) / chunks * row;
    }
    return row;
}

static Box chunk_box(const Shape *shape, uint64_t first) {
    return box_at(shape, first, chunk_elements(shape));
}

Range chunk_at(const Shape *shape, uint64_t first) {
    const Box box = chunk_box(shape, first);
    return (Range){first, first + shape_elements(&box.shape)};
}

static hid_t space_of(Container *file, const Shape *shape) {
    return checked(file, shape->rank ? H5Screate_simple(shape->rank, extents_of(shape->sizes).along, NULL)
                                     : H5Screate(H5S_SCALAR));
}

static hid_t storage_properties(Container *file, const Shape *shape, bool compress) {
    const hid_t storage = checked(file, H5Pcreate(H5P_DATASET_CREATE));
    if (!shape_elements(shape)) return storage;
    if (!shape->rank) {
        /* A scalar takes no filter, but in the dataset's header it shares that checksum. */
        checked(file, H5Pset_layout(storage, H5D_COMPACT));
        return storage;
    }
    const Box chunk = chunk_box(shape, 0);
    checked(file, H5Pset_chunk(storage, shape->rank, extents_of(chunk.shape.sizes).along));
    if (compress) {
        checked(file, H5Pset_shuffle(storage));
        checked(file, H5Pset_deflate(storage, 1));
    }
    checked(file, H5Pset_fletcher32(storage));
    return storage;
}

static Array create(Container *file, hid_t parent, const char *name, Array array, bool compress) {
    if (file->failed) return array;
    ENTER_HDF5();
    const hid_t type = hdf5_type(array.type), space = space_of(file, &array.shape),
                storage = storage_properties(file, &array.shape, compress);
    array.is_packed =
        compress && shape_elements(&array.shape) > CHUNK_ELEMENTS && H5Tget_class(type) != H5T_STRING;
    if (array.is_nan) checked(file, H5Pset_fill_value(storage, H5T_NATIVE_DOUBLE, &(double){NAN}));
    array.dataset = checked(file, H5Dcreate2(parent, name, type, space, H5P_DEFAULT, storage, H5P_DEFAULT));
    release(file, storage);
    release(file, space);
    return array;
}

Array array_create(Container *file, Handle parent, const char *name, Handle type, Shape shape,
                   bool compress) {
    return create(file, parent, name, (Array){NO_HANDLE, type, shape, .is_nan = false}, compress);
}

Array array_create_nan(Container *file, Handle parent, const char *name, Shape shape, bool compress) {
    return create(file, parent, name, (Array){NO_HANDLE, TYPE_DOUBLE, shape, .is_nan = true}, compress);
}

Array array_open(Container *file, const char *path, Handle type) {
    ENTER_HDF5();
    Array array = {.dataset = checked(file, H5Dopen2(file->root, path, H5P_DEFAULT)), .type = type};
    const hid_t space = checked(file, H5Dget_space(array.dataset));
    hsize_t sizes[MAX_RANK] = {0};
    const int rank = H5Sget_simple_extent_dims(space, sizes, NULL);
    if (checked(file, rank) >= 0) array.shape.rank = rank;
    for (int axis = 0; axis < rank; axis++) array.shape.sizes[axis] = sizes[axis];
    release(file, space);
    return array;
}

static hid_t select_box(Container *file, const Array *array, const Box *box) {
    const hid_t space = space_of(file, &array->shape);
    if (array->shape.rank)
        checked(file, H5Sselect_hyperslab(space, H5S_SELECT_SET, box->start, NULL,
                                          extents_of(box->shape.sizes).along, NULL));
    return space;
}

static bool is_blank(const Array *array, const void *values, size_t size) {
    const char *bytes = values;
    const size_t step = array->is_nan ? sizeof(double) : 1;
    return (array->is_nan ? isnan(*(const double *)values) : !*bytes) &&
           !memcmp(bytes, bytes + step, size - step);
}

static void write_filtered(Container *file, const Array *array, const Box *chunk, const void *values) {
    ENTER_HDF5();
    const hid_t memory = space_of(file, &chunk->shape), stored = select_box(file, array, chunk);
    checked(file, H5Dwrite(array->dataset, hdf5_type(array->type), memory, stored, H5P_DEFAULT, values));
    release(file, stored);
    release(file, memory);
}

static void write_packed(Container *file, const Array *array, const Box *chunk, const void *values) {
    ChunkPlace place = {array->dataset, .count = chunk_elements(&array->shape),
                        .size = element_size(array->type)};
    memcpy(place.start, chunk->start, sizeof place.start);
    backlog_add(file, &place, values, shape_elements(&chunk->shape));
}

void array_write(Container *file, const Array *array, Range span, const void *values) {
    const size_t size = element_size(array->type);
    for (uint64_t first = span.first; first < span.end && !file->failed;) {
        const Box box = chunk_box(&array->shape, first);
        const char *bytes = (const char *)values + (first - span.first) * size;
        first += shape_elements(&box.shape);
        if (!is_blank(array, bytes, shape_elements(&box.shape) * size))
            (array->is_packed ? write_packed : write_filtered)(file, array, &box, bytes);
    }
}

void array_read(Container *file, const Array *array, Range span, void *values) {
    const size_t size = element_size(array->type);
    require(file, span.end <= shape_elements(&array->shape));
    for (uint64_t first = span.first; first < span.end && !file->failed;) {
        const Box box = box_at(&array->shape, first, least(span.end - first, CHUNK_ELEMENTS));
        char *bytes = (char *)values + (first - span.first) * size;
        first += shape_elements(&box.shape);
        ENTER_HDF5();
        const hid_t memory = space_of(file, &box.shape), stored = select_box(file, array, &box);
        checked(file, H5Dread(array->dataset, hdf5_type(array->type), memory, stored, H5P_DEFAULT, bytes));
        release(file, stored);
        release(file, memory);
    }
}

void *read_list(Container *file, const char *path, Handle type, uint64_t *count) {
    const Array array = array_open(file, path, type);
    *count = shape_elements(&array.shape);
    void *values = array_is_backed(&array) ? calloc(*count, element_size(type)) : NULL;
    require(file, values != NULL);
    array_read(file, &array, (Range){0, *count}, values);
    release(file, array.dataset);
    release(file, type);
    return values;
}

char *read_text(Container *file, const char *path) {
    ENTER_HDF5();
    Array array = array_open(file, path, NO_HANDLE);
    const hid_t stored = checked(file, H5Dget_type(array.dataset));
    const size_t size = H5Tget_size(stored) + 1;
    release(file, stored);
    char *text = malloc(size);
    require(file, text != NULL);
    array.type = text_type(file, size);
    array_read(file, &array, (Range){0, 1}, text);
    release(file, array.type);
    release(file, array.dataset);
    return text;
}

/* xarray gives texts of a fixed length as bytes, and netCDF 4.9.0 crashes on a list of them. */
Handle write_texts(Container *file, Handle parent, const char *name, const char *const *texts,
                   uint64_t count) {
    ENTER_HDF5();
    const hid_t type = text_type(file, H5T_VARIABLE),
                space = checked(file, H5Screate_simple(1, &(hsize_t){count}, NULL));
    const hid_t dataset =
        checked(file, H5Dcreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    checked(file, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, (const void *)texts));
    release(file, space);
    release(file, type);
    return dataset;
}

void scale_declare(Container *file, Handle dataset, const char *name) {
    ENTER_HDF5();
    if (!file->failed) checked(file, H5DSset_scale(dataset, name));
}

void scale_attach(Container *file, Handle dataset, int axis, Handle scale) {
    ENTER_HDF5();
    if (!file->failed) checked(file, H5DSattach_scale(dataset, scale, (unsigned)axis));
}

bool array_is_backed(const Array *array) {
    ENTER_HDF5();
    const hid_t type = H5Dget_type(array->dataset);
    const uint64_t size = H5Tget_size(type), elements = shape_elements(&array->shape);
    H5Tclose(type);
    return elements <= CHUNK_ELEMENTS ||
           (size &&
            elements - CHUNK_ELEMENTS <= H5Dget_storage_size(array->dataset) * MOST_DEFLATE_RATIO / size);
}

bool array_has_chunk(const Array *array, uint64_t first) {
    ENTER_HDF5();
    hsize_t bytes = 0;
    return H5Dget_chunk_storage_size(array->dataset, box_at(&array->shape, first, 1).start, &bytes) >= 0 &&
           bytes;
}

/* UINT64_MAX for an array that is not stored in chunks of the size that turbid writes. */
static uint64_t written_chunks(Container *file, const Array *array) {
    const hid_t storage = checked(file, H5Dget_create_plist(array->dataset)),
                space = space_of(file, &array->shape);
    hsize_t count = UINT64_MAX, sizes[MAX_RANK] = {0};
    if (H5Pget_chunk(storage, MAX_RANK, sizes) > 0 &&
        !memcmp(sizes, extents_of(chunk_box(&array->shape, 0).shape.sizes).along, sizeof sizes))
        checked(file, H5Dget_num_chunks(array->dataset, space, &count));
    release(file, space);
    release(file, storage);
    return count;
}

static void array_verify(Container *file, const char *path, hid_t type, uint64_t most) {
    const Array array = array_open(file, path, type);
    void *values = malloc(CHUNK_ELEMENTS * element_size(type));
    require(file, values && (shape_elements(&array.shape) <= most || array_is_backed(&array)));
    const uint64_t written =
        shape_elements(&array.shape) > CHUNK_ELEMENTS ? written_chunks(file, &array) : UINT64_MAX;
    uint64_t found = 0;
    for (Range span = {0}; !file->failed && span.end < shape_elements(&array.shape);) {
        span = chunk_at(&array.shape, span.end);
        if (written != UINT64_MAX && !array_has_chunk(&array, span.first)) continue;
        array_read(file, &array, span, values);
        found++;
    }
    require(file, written == UINT64_MAX || found == written);
    free(values);
    release(file, array.dataset);
}

/* Links may form a loop. */
enum { DEEPEST_GROUP = 8 };

/* NOLINTNEXTLINE(misc-no-recursion) */
static void verify_within(Container *file, const char *path, uint64_t most, uint32_t depth) {
    const hid_t object = checked(file, H5Oopen(file->root, path, H5P_DEFAULT));
    const H5I_type_t kind = file->failed ? H5I_BADID : H5Iget_type(object);
    if (kind == H5I_DATASET) {
        const hid_t type = checked(file, H5Dget_type(object));
        if (!file->failed && H5Tis_variable_str(type) == 0) array_verify(file, path, type, most);
        release(file, type);
    }
    require(file, kind != H5I_GROUP || depth < DEEPEST_GROUP);
    const uint64_t members = kind == H5I_GROUP ? group_size(file, path) : 0;
    for (uint64_t i = 0; i < members && !file->failed; i++) {
        char name[PATH_MAX], member[PATH_MAX];
        group_member_name(file, path, i, name, sizeof name);
        require(file, snprintf(member, sizeof member, "%s/%s", path, name) < PATH_MAX);
        verify_within(file, member, most, depth + 1);
    }
    release(file, object);
}

void verify_checksums(Container *file, const char *path, uint64_t most) {
    ENTER_HDF5();
    verify_within(file, path, most, 0);
}
