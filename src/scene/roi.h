/* Regions of interest: a box along a tally's axes, the tissue of one label, or both. Users call them regions.
 */
#ifndef TURBID_SCENE_ROI_H
#define TURBID_SCENE_ROI_H

#include "base/range.h"
#include "scene/scene.h"

/* All of a tally, to be narrowed. */
Roi roi_everywhere(size_t tally);

/* The axis along which a region of a tally may have ends; it has no bins if there is none. Those of a tally
 * on elements are time and x, y and z, which have one bin across the mesh. */
Axis roi_axis(const Geometry *geometry, const Tally *tally, AxisKind kind);

/* The bins along an axis that have a share; it may be empty. An axis that the tally lacks has the one bin 0.
 */
Range roi_axis_bins(const Tally *tally, const Roi *roi, AxisKind kind);
/* The share, by measure, of a bin that lies in the ROI. Bins are numbered in C order. A label needs a tally
 * on voxels or elements, and the geometry's volume. A box is taken only along the tally's own axes. */
double roi_overlap(const Geometry *geometry, const Tally *tally, const Roi *roi, uint64_t bin);

#endif
