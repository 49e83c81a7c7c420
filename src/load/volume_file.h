/* One number for each voxel, from a file. Messages do not name the file. */
#ifndef TURBID_LOAD_VOLUME_FILE_H
#define TURBID_LOAD_VOLUME_FILE_H

#include "base/error.h"
#include "scene/scene.h"

#include <inttypes.h>

enum { MOST_DEFLATE_RATIO = 1032 };

#define SIZE_FORMAT "%" PRIu64 " x %" PRIu64 " x %" PRIu64
#define SIZE_OF(size) (size)[0], (size)[1], (size)[2]
#define VOXEL_FORMAT "voxel (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")"
#define VOXEL_AT(index, size)                                                                                \
    (index) / (size)[2] / (size)[1], (index) / (size)[2] % (size)[1], (index) % (size)[2]

typedef struct {
    const char *path, *dataset;      /* the second may be NULL */
    bool holds_labels;               /* a raw file then has bytes, and otherwise float32 */
    RawOrder order;                  /* of a raw file */
    bool is_raw;                     /* set once it is read */
    uint64_t size[3];                /* what it must have, or zeros; then what it has */
    float *values;                   /* in C order; the caller frees them, also after a failure */
    double spacing[3], affine[3][4]; /* in mm; zeros if it has none */
    uint64_t affine_code;
} VolumeFile;

/* The name's ending tells the format. */
bool volume_file_read(VolumeFile *file, TurbidError *error);
bool is_hdf5_name(const char *path);
/* Refuses a size past the limits, or past this machine's memory. */
bool volume_size_check(const uint64_t size[3], uint64_t bytes_per_voxel, TurbidError *error);

#endif
