/* Chunks that wait to be compressed, one for each thread and packer. Only the calling thread calls HDF5
 * and the packers. */
#ifndef TURBID_H5_BACKLOG_H
#define TURBID_H5_BACKLOG_H

#include "h5/library.h"

typedef struct {
    hid_t dataset; /* with the filters of h5/pack.h */
    hsize_t start[MAX_RANK];
    size_t count, size; /* the elements of a whole chunk, and the bytes of one */
} ChunkPlace;

/* Copies the chunk's first `count` elements; the others lie beyond the array's edge. The dataset may be
 * released at once. */
void backlog_add(Container *file, const ChunkPlace *place, const void *values, size_t count);
/* Stores what still waits, and frees the backlog. */
void backlog_finish(Container *file);

#endif
