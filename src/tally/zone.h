/* Parts of a tally: a box along its axes, the voxels of one label, or both. Users call them regions. */
#ifndef TURBID_TALLY_ZONE_H
#define TURBID_TALLY_ZONE_H

#include "base/range.h"
#include "tally/layout.h"
#include "tally/sums.h"

/* All of a tally, to be narrowed. */
Zone zone_everywhere(size_t tally);

/* The bins along an axis that have a share; it may be empty. An axis that the tally lacks has the one bin 0.
 */
Range zone_axis_bins(const Tally *tally, const Zone *zone, AxisKind kind);
/* The share, by measure, of a bin that lies in the zone. Bins are numbered in C order. A label needs a tally
 * on voxels, and the geometry's volume. */
double zone_overlap(const Geometry *geometry, const Tally *tally, const Zone *zone, uint64_t bin);

/* The integral over one of the scene's zones, for one separate source, or for all if that is 0. */
Estimate zone_estimate(const Scene *scene, const Layout *layout, const Sums *sums, size_t zone,
                       size_t source);
/* Of that integral: a length for fluence, otherwise "1". */
const char *zone_units(const Scene *scene, size_t zone);

#endif
