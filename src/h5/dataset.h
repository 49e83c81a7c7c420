/* Volumes in HDF5 files that other programs wrote. Messages do not name the file. */
#ifndef TURBID_H5_DATASET_H
#define TURBID_H5_DATASET_H

#include "base/error.h"

#include <stdint.h>

/* Returns room for an array of that size, or NULL with the error set. Reading takes `scratch` more bytes for
 * each element. */
typedef float *(*Allocator)(void *context, const uint64_t size[3], uint64_t scratch, TurbidError *error);

/* Reads a dataset of three dimensions; without a `name`, the only one in the file. The values
 * come in C order, with the indices that they had in MATLAB or Octave if the file says that it is theirs. */
bool dataset_read(const char *path, const char *name, Allocator allocate, void *context, TurbidError *error);

#endif
