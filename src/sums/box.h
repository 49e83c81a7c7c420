/* The bounding box of the counters of a grid that are not zero. */
#ifndef TURBID_SUMS_BOX_H
#define TURBID_SUMS_BOX_H

#include "sums/sums.h"

enum { MAX_GRID_AXES = 12 };

/* Counters from `first` on, in C order. It has at least one axis. */
typedef struct {
    uint64_t first;
    uint32_t axes, sizes[MAX_GRID_AXES];
} CounterGrid;

uint64_t grid_end(const CounterGrid *grid);

/* The places from `first` up to `end` along each axis. */
typedef struct {
    uint32_t first[MAX_GRID_AXES], end[MAX_GRID_AXES];
} BoundingBox;

/* The least that holds every counter of the grid that is not zero. If there is none it is inside out. */
BoundingBox box_around(const Sums *sums, const CounterGrid *grid);
void box_unite(BoundingBox *into, const BoundingBox *from);
/* The counters from this one of the grid to the end of its row that lie in the box; it may be empty. `next`
 * gets the start of the next row. */
Range box_row(const BoundingBox *box, const CounterGrid *grid, uint64_t counter, uint64_t *next);

#endif
