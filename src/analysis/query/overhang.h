/* What a selection has beyond the ends of its tally. */
#ifndef TURBID_ANALYSIS_QUERY_OVERHANG_H
#define TURBID_ANALYSIS_QUERY_OVERHANG_H

#include "analysis/query/selection.h"

typedef struct {
    double measure; /* of the whole selection; may be infinite */
    bool exists;
    Text unknown; /* the tally's ranges that it runs off where there may be light; empty if there are none */
} Overhang;

/* `covered` is the measure of the part in the tally, and `geometry` that of the view's point. */
Overhang overhang_of(const Selection *selection, const View *view, const Geometry *geometry, double covered);

/* Whether the selection stops at that end of a stored axis (0 the lower, 1 the upper) only because the tally
 * does. */
bool is_cut_short(const Selection *selection, const View *view, const Geometry *geometry, AxisKind kind,
                  size_t end);

#endif
