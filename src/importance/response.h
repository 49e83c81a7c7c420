/* How much a goal scores from the light in each cell. This is the source of the adjoint equation. */
#ifndef TURBID_IMPORTANCE_RESPONSE_H
#define TURBID_IMPORTANCE_RESPONSE_H

#include "importance/cells.h"

/* A tally's bins are merged to at most so many along each axis. */
enum { MERGED_BINS_ALONG = 48, MOST_MERGED_BINS = MERGED_BINS_ALONG * MERGED_BINS_ALONG * MERGED_BINS_ALONG };

typedef struct {
    size_t cell;
    double mean;  /* the score per u in that cell */
    double hit;   /* what a packet of weight 1 scores there at once, if it scores */
    size_t bin;   /* the merged bin that it goes to; 0 for a detector or a region */
    double share; /* how many merged bins that stands for, where cells are the larger */
} Term;

/* `terms` has room for one for each cell and surface. Returns their count. */
size_t goal_response(const Cells *cells, Goal goal, Term *terms);

#endif
