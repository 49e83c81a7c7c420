/* Samples the geometry at a few points in each cell of a map, so that the work does not grow with the count
 * of its voxels. */
#ifndef TURBID_IMPORTANCE_LATTICE_H
#define TURBID_IMPORTANCE_LATTICE_H

#include "importance/optics.h"

/* A gap is outside, but has tissue on both sides; light that crosses it is not lost. */
typedef enum { SAMPLE_OUTSIDE, SAMPLE_GAP, SAMPLE_TISSUE } SampleKind;

typedef struct {
    float coefficient, mua; /* as in a Diffusivity */
    float n;
    uint16_t region;
    uint8_t kind;
} Sample;

enum { MOST_SAMPLES_IN_CELL = 8 }; /* along an axis */

/* Each sample stands for a box, and these tile the cells evenly. The last axis is fastest. */
typedef struct {
    const ImportanceMap *map;
    size_t in_cell[3], counts[3], strides[3];
    double middles[3][MOST_SAMPLES_IN_CELL * MAX_MAP_EDGES], widths[3][MOST_SAMPLES_IN_CELL * MAX_MAP_EDGES];
    Sample samples[];
} Lattice;

/* From malloc; NULL when memory runs out. No diffusion coefficient is above `most_coefficient`. */
Lattice *sample_geometry(const Materials *materials, const ImportanceMap *map, double most_coefficient);

#endif
