/* The header of MCX's .mch. Rows of floats follow it, and then the photons' seeds. */
#ifndef TURBID_FORMATS_MCX_MCH_H
#define TURBID_FORMATS_MCX_MCH_H

#include <stdint.h>

typedef struct {
    char magic[4];
    uint32_t version, media, detectors, columns, launched, detected, saved;
    float voxel_mm;
    uint32_t seed_bytes;
    float normaliser;
    uint32_t repeats; /* multiplies `launched` */
    uint32_t patterns, mask, sources;
    uint32_t
        run; /* MCX leaves it 0; turbid puts the photons of the whole run, over `repeats`, for a replay */
} MchHeader;

#endif
