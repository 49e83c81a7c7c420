#include "h5/array.h"

#include "h5/backlog.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A block of elements that follow one another in C order. */
typedef struct {
    hsize_t start[H5S_MAX_RANK];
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
    return checked(file,
                   shape->rank ? H5Screate_simple(shape->rank, shape->sizes, NULL) : H5Screate(H5S_SCALAR));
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
    checked(file, H5Pset_chunk(storage, shape->rank, chunk.shape.sizes));
    if (compress) {
        checked(file, H5Pset_shuffle(storage));
        checked(file, H5Pset_deflate(storage, 1));
    }
    checked(file, H5Pset_fletcher32(storage));
    return storage;
}

static Array create(Container *file, hid_t parent, const char *name, Array array, bool compress) {
    if (file->failed) return array;
    const hid_t space = space_of(file, &array.shape),
                storage = storage_properties(file, &array.shape, compress);
    /* Text and labels gain from the search for repeats that packing leaves out. */
    array.is_packed = compress && shape_elements(&array.shape) > CHUNK_ELEMENTS &&
                      H5Tget_size(array.type) >= sizeof(float) && H5Tget_class(array.type) != H5T_STRING;
    if (array.is_nan) checked(file, H5Pset_fill_value(storage, H5T_NATIVE_DOUBLE, &(double){NAN}));
    array.dataset =
        checked(file, H5Dcreate2(parent, name, array.type, space, H5P_DEFAULT, storage, H5P_DEFAULT));
    release(file, storage);
    release(file, space);
    return array;
}

Array array_create(Container *file, hid_t parent, const char *name, hid_t type, Shape shape, bool compress) {
    return create(file, parent, name, (Array){H5I_INVALID_HID, type, shape, .is_nan = false}, compress);
}

Array array_create_nan(Container *file, hid_t parent, const char *name, Shape shape, bool compress) {
    return create(file, parent, name, (Array){H5I_INVALID_HID, H5T_NATIVE_DOUBLE, shape, .is_nan = true},
                  compress);
}

Array array_open(Container *file, const char *path, hid_t type) {
    Array array = {.dataset = checked(file, H5Dopen2(file->root, path, H5P_DEFAULT)), .type = type};
    const hid_t space = checked(file, H5Dget_space(array.dataset));
    const int rank = H5Sget_simple_extent_dims(space, array.shape.sizes, NULL);
    if (checked(file, rank) >= 0) array.shape.rank = rank;
    release(file, space);
    return array;
}

static hid_t select_box(Container *file, const Array *array, const Box *box) {
    const hid_t space = space_of(file, &array->shape);
    if (array->shape.rank)
        checked(file, H5Sselect_hyperslab(space, H5S_SELECT_SET, box->start, NULL, box->shape.sizes, NULL));
    return space;
}

static bool is_blank(const Array *array, const void *values, size_t size) {
    const char *bytes = values;
    const size_t step = array->is_nan ? sizeof(double) : 1;
    return (array->is_nan ? isnan(*(const double *)values) : !*bytes) &&
           !memcmp(bytes, bytes + step, size - step);
}

static void write_filtered(Container *file, const Array *array, const Box *chunk, const void *values) {
    const hid_t memory = space_of(file, &chunk->shape), stored = select_box(file, array, chunk);
    checked(file, H5Dwrite(array->dataset, array->type, memory, stored, H5P_DEFAULT, values));
    release(file, stored);
    release(file, memory);
}

static void write_packed(Container *file, const Array *array, const Box *chunk, const void *values) {
    ChunkPlace place = {array->dataset, .count = chunk_elements(&array->shape),
                        .size = H5Tget_size(array->type)};
    memcpy(place.start, chunk->start, sizeof place.start);
    backlog_add(file, &place, values, shape_elements(&chunk->shape));
}

void array_write(Container *file, const Array *array, Range span, const void *values) {
    const size_t size = H5Tget_size(array->type);
    for (uint64_t first = span.first; first < span.end && !file->failed;) {
        const Box box = chunk_box(&array->shape, first);
        const char *bytes = (const char *)values + (first - span.first) * size;
        first += shape_elements(&box.shape);
        if (!is_blank(array, bytes, shape_elements(&box.shape) * size))
            (array->is_packed ? write_packed : write_filtered)(file, array, &box, bytes);
    }
}

void array_read(Container *file, const Array *array, Range span, void *values) {
    const size_t size = H5Tget_size(array->type);
    require(file, span.end <= shape_elements(&array->shape));
    for (uint64_t first = span.first; first < span.end && !file->failed;) {
        const Box box = box_at(&array->shape, first, least(span.end - first, CHUNK_ELEMENTS));
        char *bytes = (char *)values + (first - span.first) * size;
        first += shape_elements(&box.shape);
        const hid_t memory = space_of(file, &box.shape), stored = select_box(file, array, &box);
        checked(file, H5Dread(array->dataset, array->type, memory, stored, H5P_DEFAULT, bytes));
        release(file, stored);
        release(file, memory);
    }
}

void *read_list(Container *file, const char *path, hid_t type, uint64_t *count) {
    const Array array = array_open(file, path, type);
    *count = shape_elements(&array.shape);
    void *values = calloc(*count, H5Tget_size(type));
    require(file, values != NULL);
    array_read(file, &array, (Range){0, *count}, values);
    release(file, array.dataset);
    release(file, type);
    return values;
}

char *read_text(Container *file, const char *path) {
    Array array = array_open(file, path, H5I_INVALID_HID);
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

bool array_has_chunk(const Array *array, uint64_t first) {
    hsize_t bytes = 0;
    return H5Dget_chunk_storage_size(array->dataset, box_at(&array->shape, first, 1).start, &bytes) >= 0 &&
           bytes;
}

/* UINT64_MAX for an array that is not stored in chunks of the size that turbid writes. */
static uint64_t written_chunks(Container *file, const Array *array) {
    const hid_t storage = checked(file, H5Dget_create_plist(array->dataset)),
                space = space_of(file, &array->shape);
    hsize_t count = UINT64_MAX, sizes[H5S_MAX_RANK] = {0};
    if (H5Pget_chunk(storage, H5S_MAX_RANK, sizes) > 0 &&
        !memcmp(sizes, chunk_box(&array->shape, 0).shape.sizes, sizeof sizes))
        checked(file, H5Dget_num_chunks(array->dataset, space, &count));
    release(file, space);
    release(file, storage);
    return count;
}

void array_verify(Container *file, const char *path, hid_t type) {
    const Array array = array_open(file, path, type);
    void *values = malloc(CHUNK_ELEMENTS * H5Tget_size(type));
    require(file, values != NULL);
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
