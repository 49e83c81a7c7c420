/* The limits of a scene, and the types that all its parts use. */
#ifndef TURBID_SCENE_BASICS_H
#define TURBID_SCENE_BASICS_H

#include "config/name.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These limits keep the exact sums from wrapping; docs/physics.md has the bound. */
#define MAX_PHOTONS UINT64_C(100000000000000)
#define MAX_STEP_LIMIT UINT64_C(2000000000)
#define MAX_LENGTH 1e9      /* of any coordinate or size */
#define MAX_COEFFICIENT 1e9 /* of mua and mus */
#define MIN_INDEX 0.1
#define MAX_INDEX 10.0
/* The kernel finds the bin along an axis in single precision. */
#define MAX_AXIS_BINS (UINT64_C(1) << 20)
#define MAX_VOXELS UINT64_C(2000000000)
/* The kernel numbers a tally's bins in 32 bits. */
#define MAX_TALLY_BINS UINT64_C(4200000000)
enum { MAX_TALLIES = 64, MAX_LAYERS = 10000, MAX_SOURCES = 256, MAX_DETECTORS = 256, MAX_FREQUENCIES = 1000 };
enum { MAX_TISSUES = 65535, MAX_LABEL = UINT16_MAX, MAX_SHAPES = 10000, MAX_ROIS = 256, MAX_SPECTRA = 256 };
enum { MAX_DERIVATIVES = 64, MAX_LAGS = 1000, MAX_CHANNELS = 4096 };

typedef enum { UNITS_MM, UNITS_CM } Units;

/* Numbers, row after row. `rows` is 0 for a table that was not given. */
typedef struct {
    const double *values;
    size_t rows, columns;
    struct SharedTable *shared; /* holds the values; the scene has a reference to it */
} NumberTable;

/* Room for a struct that only one kind of geometry or source knows. It starts as zeros. */
typedef union {
    unsigned char bytes[128];
    double alignment;
} OwnData;
/* A pointer to that struct in a Geometry or a Source. A struct that does not fit does not compile. */
#define OWN_DATA(Own, owner)                                                                                 \
    ((void)sizeof(char[sizeof(Own) <= sizeof(OwnData) ? 1 : -1]), (Own *)(owner)->own.bytes)

#endif
