/* One number for each voxel, as the formats of volumes store them. Messages do not name the file. */
#ifndef TURBID_FORMATS_VOLUME_VOLUME_H
#define TURBID_FORMATS_VOLUME_VOLUME_H

#include "base/memory.h"
#include "scene/scene.h"
#include "scene/volume.h"

#include <stdio.h>
#include <zlib.h>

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

/* Gives a VolumeFile its size and its values. Reading takes `scratch` more bytes for each voxel. */
float *volume_file_allocate(void *volume_file, const uint64_t size[3], uint64_t scratch, TurbidError *error);

/* The numbers with which a file ends. */
typedef struct {
    gzFile packed; /* one of these two is open */
    FILE *plain;
    size_t width;                                      /* the bytes of one */
    double (*decode)(const void *row, uint64_t index); /* from the machine's byte order */
    bool is_swapped, is_z_fastest;                     /* otherwise x is fastest */
    double slope, intercept;
} VoxelStream;

/* Refuses a stream that holds fewer or more voxels. */
bool voxel_stream_read(const VoxelStream *stream, const uint64_t size[3], VolumeFile *file,
                       TurbidError *error);
/* A file of `bytes` bytes, without a header. */
bool raw_volume_read(VolumeFile *file, uint64_t bytes, TurbidError *error);

/* Gives a tally's values to the writers. They ask for the bins in ascending order, as far as they can. */
typedef struct {
    bool (*read)(void *context, uint64_t bin, double *value, TurbidError *error);
    void *context;
} BinReader;

/* One of the volumes that a tally holds, such as a time gate, in single precision and with x fastest. */
typedef struct {
    const uint64_t *size;
    uint64_t number; /* within the tally */
    double scale;    /* multiplies each value */
    float *values;
    uint64_t stride; /* in floats, from one value to the next */
} VolumeFrame;

bool volume_frame_fill(const VolumeFrame *frame, BinReader bins, TurbidError *error);

#endif
