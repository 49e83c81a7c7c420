/* Writes arrays whose chunks are made as they are needed. Each thread makes, packs and stores whole chunks,
 * so that none waits for another until the end. */
#ifndef TURBID_H5_WRITERS_H
#define TURBID_H5_WRITERS_H

#include "h5/array.h"

enum { MOST_ARRAYS_AT_ONCE = 2 };

typedef struct {
    void *context;
    /* Gives that chunk of each array, or returns false to leave it unwritten. Writers call it at once. */
    bool (*make)(void *context, uint32_t writer, Range chunk, void *const values[]);
} ChunkMaker;

/* How many of so many threads should write the array. It is 1 for a small one, and where packers can help,
 * as only the calling thread may speak to them. */
uint32_t array_writers(const Container *file, const Array *array, uint32_t threads);
/* The arrays have one shape and type. */
void arrays_write_made(Container *file, const Array *arrays, size_t count, uint32_t writers,
                       ChunkMaker maker);

#endif
