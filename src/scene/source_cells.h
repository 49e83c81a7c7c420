/* The cells among which a source shares its light: those of a volume, or the ramps of a line's profile.
 * Places are fractions of the source's edges, from -0.5 to 0.5.
 *
 * A volume's `values` are in C order over its `size`: (x, y, z) for boxes, (1, z, r) for rings and (1, 1, r)
 * for shells. Tetrahedra have a column each, with the value and then x, y and z of each corner. */
#ifndef TURBID_SCENE_SOURCE_CELLS_H
#define TURBID_SCENE_SOURCE_CELLS_H

#include "scene/scene.h"

enum { CORNER_NUMBERS = 12, TETRAHEDRON_ROWS = 1 + CORNER_NUMBERS };

/* 0 for a source that has none. */
size_t source_cell_count(const Source *source);
/* In proportion to the light of a cell. */
double source_cell_light(const Source *source, size_t cell);
double source_total_light(const Source *source);
/* The sum over a volume's cells of value times volume. */
double source_integral(const Source *source);
/* A place in the middle of a cell. Two numbers from 0 to 1 choose it on a ring or a shell. */
void source_cell_middle(const Source *source, size_t cell, double turn, double height, double place[3]);

/* Between two rows a profile is the sum of two ramps, each dark at one row. This gives the place of the dark
 * end of one, and the way from there to its bright end. */
void profile_ramp(const NumberTable *profile, size_t cell, double ramp[2]);

/* What a file or an array holds for a volume source. */
typedef struct {
    struct SharedTable *values;
    CellShape cells;
    uint64_t size[3];
    double hollow;
    /* Its centre and edges in the scene's units, if `is_placed`. With `has_affine` they are in the world of
     * a NIfTI file; otherwise in the coordinates in which scenes are written. */
    double center[3], edges[3][3];
    bool is_placed, has_affine, is_tally;
    double spacing[3]; /* zeros if it has none */
} SourceVolume;

#endif
