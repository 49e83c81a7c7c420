/* Volumes and tables in HDF5 files that other programs wrote. Messages do not name the file. */
#ifndef TURBID_H5_DATASET_H
#define TURBID_H5_DATASET_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Returns room for an array of that size, or NULL with the error set. Reading takes `scratch` more bytes for
 * each element. */
typedef float *(*Allocator)(void *context, const uint64_t size[3], uint64_t scratch, TurbidError *error);

/* Reads a dataset of three dimensions; without a `name`, the only one in the file. The values
 * come in C order, with the indices that they had in MATLAB or Octave if the file says that it is theirs. */
bool dataset_read(const char *path, const char *name, Allocator allocate, void *context, TurbidError *error);

/* A dataset of one or two dimensions, as it is stored. */
typedef struct {
    const char *name;
    size_t rank;
    uint64_t shape[2]; /* 1 past the rank */
    bool is_reversed;  /* MATLAB or Octave wrote it, and had its axes the other way round */
    double *values;    /* the caller frees them, also after a failure */
} Matrix;

/* Reads the first dataset that the file has of `names`, which end with NULL. If it has none, so has `matrix`
 * no name. */
bool matrix_read(const char *path, const char *const *names, Matrix *matrix, TurbidError *error);

#endif
