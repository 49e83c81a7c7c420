/* Checksummed datasets, whose elements are numbered in C order. */
#ifndef TURBID_H5_ARRAY_H
#define TURBID_H5_ARRAY_H

#include "h5/container.h"

/* Zeroed, it is that of a scalar. */
typedef struct {
    int rank;
    hsize_t sizes[H5S_MAX_RANK];
} Shape;

static inline Shape list_shape(uint64_t size) { return (Shape){1, {size}}; }
uint64_t shape_elements(const Shape *shape);
/* The elements of the chunk that starts at `first`. */
Range chunk_at(const Shape *shape, uint64_t first);

typedef struct {
    hid_t dataset; /* the caller releases it */
    hid_t type;    /* in memory; borrowed */
    Shape shape;
    bool is_nan;    /* where nothing is written, in place of 0 */
    bool is_packed; /* by h5/pack.h, in place of HDF5's filters */
} Array;

Array array_create(Container *file, hid_t parent, const char *name, hid_t type, Shape shape, bool compress);
/* Of float64. */
Array array_create_nan(Container *file, hid_t parent, const char *name, Shape shape, bool compress);
Array array_open(Container *file, const char *path, hid_t type);

/* `span` is made of whole chunks, each written once. Those that hold only what an unwritten one would take no
 * room. */
void array_write(Container *file, const Array *array, Range span, const void *values);
void array_read(Container *file, const Array *array, Range span, void *values);
/* Returns the whole dataset for the caller to free, and releases the type. */
void *read_list(Container *file, const char *path, hid_t type, uint64_t *count);
/* A dataset of one text, which the caller frees. */
char *read_text(Container *file, const char *path);
/* False for the chunk that starts there if it was never written, or cannot be found. */
bool array_has_chunk(const Array *array, uint64_t first);
/* Reads it all, a chunk at a time, for the sake of the checksums. */
void array_verify(Container *file, const char *path, hid_t type);

#endif
