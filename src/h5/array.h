/* Checksummed datasets, whose elements are numbered in C order. */
#ifndef TURBID_H5_ARRAY_H
#define TURBID_H5_ARRAY_H

#include "h5/container.h"
#include "sums/sums.h"

/* The most elements in a chunk, which bounds the memory of reading and writing. */
enum { CHUNK_ELEMENTS = WINDOW_COUNTERS };
enum { MAX_RANK = 32 };

/* Zeroed, it is that of a scalar. */
typedef struct {
    int rank;
    uint64_t sizes[MAX_RANK];
} Shape;

static inline Shape list_shape(uint64_t size) { return (Shape){1, {size}}; }
uint64_t shape_elements(const Shape *shape);
/* The elements of the chunk that starts at `first`. */
Range chunk_at(const Shape *shape, uint64_t first);

typedef struct {
    Handle dataset; /* the caller releases it */
    Handle type;    /* of an element in memory; borrowed */
    Shape shape;
    bool is_nan;    /* where nothing is written, in place of 0 */
    bool is_packed; /* compressed by h5/pack.h, in place of HDF5's filters */
} Array;

Array array_create(Container *file, Handle parent, const char *name, Handle type, Shape shape, bool compress);
/* Of float64, and NaN where nothing is written. */
Array array_create_nan(Container *file, Handle parent, const char *name, Shape shape, bool compress);
/* With NO_HANDLE for a type, it cannot be read. */
Array array_open(Container *file, const char *path, Handle type);

/* `span` is made of whole chunks, each written once. A chunk of only 0, or only NaN where that is the
 * default, takes no room. */
void array_write(Container *file, const Array *array, Range span, const void *values);
void array_read(Container *file, const Array *array, Range span, void *values);
/* Returns the whole dataset for the caller to free, and releases the type. */
void *read_list(Container *file, const char *path, Handle type, uint64_t *count);
/* A dataset of one text, which the caller frees. */
char *read_text(Container *file, const char *path);
/* A list of texts of any length, which has no checksum. The caller releases the dataset. */
Handle write_texts(Container *file, Handle parent, const char *name, const char *const *texts,
                   uint64_t count);

/* Makes a list a dimension scale: the coordinates along an axis of other datasets. */
void scale_declare(Container *file, Handle dataset, const char *name);
void scale_attach(Container *file, Handle dataset, int axis, Handle scale);

/* Whether the file has bytes enough for the elements beyond the first chunk. A shape alone costs it nothing,
 * and may ask for any amount of memory and time. */
bool array_is_backed(const Array *array);
/* False for the chunk that starts there if it was never written, or cannot be found. */
bool array_has_chunk(const Array *array, uint64_t first);
/* Reads a dataset, or all those within a group, a chunk at a time, so that every checksum is tested. Only
 * one of at most `most` elements may lack chunks. */
void verify_checksums(Container *file, const char *path, uint64_t most);

#endif
