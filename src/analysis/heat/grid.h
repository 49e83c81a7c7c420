/* The cells on which heat flows: a tally's bins, and around them cells that widen until the tissue ends or
 * the heat has died away. */
#ifndef TURBID_ANALYSIS_HEAT_GRID_H
#define TURBID_ANALYSIS_HEAT_GRID_H

#include "analysis/absorbed/samples.h"

/* At END_CLOSED no heat passes. Beyond END_ENDLESS it spreads on in three dimensions. */
typedef enum { END_SURFACE, END_CLOSED, END_PERIODIC, END_ENDLESS } GridEnd;

typedef struct {
    Space space;
    double metre;
    size_t cells[3], first[3]; /* the second is the cell of the tally's first bin */
    double *edges[3];
    GridEnd ends[6]; /* in the order of a Geometry's walls */
} HeatGrid;

/* `duration` is in s, and INFINITY for the steady state. Free it also after a failure. */
bool heat_grid_create(HeatGrid *grid, const Space *space, double metre, double duration, TurbidError *error);
void heat_grid_free(HeatGrid *grid);

/* What becomes of heat at a surface that faces as this wall does. */
Cooling side_cooling(const Scene *scene, size_t side);
/* sqrt(k / (perfusion c)), in m; INFINITY without perfusion. */
double perfusion_length(const Thermal *thermal);

/* In SI units. `side` is 0 for a cell's low face and 1 for its high one. */
static inline double cell_width(const HeatGrid *grid, const size_t at[3], size_t axis) {
    return (grid->edges[axis][at[axis] + 1] - grid->edges[axis][at[axis]]) * grid->metre;
}
double face_area(const HeatGrid *grid, const size_t at[3], size_t axis, size_t side);
static inline double cell_volume(const HeatGrid *grid, const size_t at[3]) {
    return face_area(grid, at, 2, 0) * cell_width(grid, at, 2);
}

/* Cells are numbered with the last axis fastest. This moves `at` on to the next. */
static inline void next_cell(const HeatGrid *grid, size_t at[3]) {
    for (size_t axis = 3; axis-- > 0 && ++at[axis] == grid->cells[axis];) at[axis] = 0;
}
/* The cell of one of the tally's bins, and its indices. */
size_t cell_of_bin(const HeatGrid *grid, uint64_t bin, size_t at[3]);

#endif
