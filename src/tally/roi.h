/* Parts of a tally: a box along its axes, the voxels of one label, or both. Users call them regions. */
#ifndef TURBID_TALLY_ROI_H
#define TURBID_TALLY_ROI_H

#include "base/range.h"
#include "sums/sums.h"
#include "tally/layout.h"

/* All of a tally, to be narrowed. */
Roi roi_everywhere(size_t tally);

/* The bins along an axis that have a share; it may be empty. An axis that the tally lacks has the one bin 0.
 */
Range roi_axis_bins(const Tally *tally, const Roi *roi, AxisKind kind);
/* The share, by measure, of a bin that lies in the ROI. Bins are numbered in C order. A label needs a tally
 * on voxels, and the geometry's volume. */
double roi_overlap(const Geometry *geometry, const Tally *tally, const Roi *roi, uint64_t bin);

/* The integral over one of the scene's ROIs, for one separate source, or for all if that is 0. */
Estimate roi_estimate(const Scene *scene, const Layout *layout, const Sums *sums, size_t roi, size_t source);
/* Of that integral: a length for fluence, otherwise "1". */
const char *roi_units(const Scene *scene, size_t roi);

#endif
