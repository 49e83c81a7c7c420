/* Which bins a selection covers, and how much of each. */
#ifndef TURBID_ANALYSIS_QUERY_COVER_H
#define TURBID_ANALYSIS_QUERY_COVER_H

#include "analysis/query/selection.h"

/* In bins. An end of a box that is nearer to an edge is on it: a volume's file has only single precision. */
#define EDGE_ROUNDING 1e-4

/* An end of the box that may cut bins. */
typedef struct {
    AxisKind kind;
    double position, inwards; /* the second is 1 or -1 */
    double bin_width;         /* along its normal; each element has its own */
    double moment; /* of a bin along that normal, over that of a slab as wide: below 1 for an oblique voxel */
} Face;
enum { MAX_FACES = 2 * AXIS_KINDS };

size_t selection_faces(const Selection *selection, const View *view, Face faces[MAX_FACES]);

typedef struct {
    uint64_t index[AXIS_KINDS]; /* as stored */
    double depths[MAX_FACES];   /* of its centre within each of the faces, in their bin widths */
    double value, measure;      /* of the whole bin, or of its Portion */
    double share;               /* of that measure in the box */
    bool is_sliver;             /* as in that */
} CoveredBin;

typedef void (*BinVisitor)(void *context, const CoveredBin *bin);
/* Visits the bins that have a share, and those next to a cut one. A selection by label needs
 * view_load_volume, and has no bins of other labels. */
bool selection_walk(View *view, const Selection *selection, BinVisitor visit, void *context,
                    TurbidError *error);

#endif
