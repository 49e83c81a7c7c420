/* What a selection has of a voxel or an element. A voxel that a surface cuts holds several media. */
#ifndef TURBID_ANALYSIS_QUERY_PORTION_H
#define TURBID_ANALYSIS_QUERY_PORTION_H

#include "analysis/query/selection.h"

typedef struct {
    double share;   /* of the cell's volume */
    double factor;  /* from the mean over the whole cell to that over this share */
    bool is_sliver; /* the cell is nearly all outside, so that few photons gave its value */
} Portion;

/* For a selection that has labels or skips the outside. The fluence is taken as even within the cell's
 * tissue. */
Portion portion_of(const Selection *selection, const View *view, uint64_t cell);

#endif
