/* The MediaFormats that pack a voxel's properties into 32 bits. */
#ifndef TURBID_FORMATS_MCX_PACKED_H
#define TURBID_FORMATS_MCX_PACKED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MUA, MUS, G, N, PROPERTIES };
typedef enum { PACKED_HALVES, PACKED_SHORTS, PACKED_BYTES, PACKED_LABEL_PLUS } Packing;

typedef struct {
    Packing packing;
    const double *media; /* the file's, each with its PROPERTIES */
    size_t count;
    double unit; /* a voxel's edge in mm */
} PackedVoxels;

/* Coefficients are in 1/mm, and mua is NaN outside the tissue. False if the voxel needs a medium that the
 * file lacks. */
bool unpack_voxel(const PackedVoxels *voxels, uint32_t word, double values[PROPERTIES]);

#endif
