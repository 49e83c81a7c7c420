/* The estimates of regions of interest. */
#ifndef TURBID_TALLY_ROI_H
#define TURBID_TALLY_ROI_H

#include "scene/roi.h"
#include "sums/sums.h"
#include "tally/layout.h"

/* The integral over one of the scene's ROIs, for one separate source, or for all if that is 0. */
Estimate roi_estimate(const Scene *scene, const Layout *layout, const Sums *sums, size_t roi, size_t source);
/* Of that integral: a length for fluence, otherwise "1". */
const char *roi_units(const Scene *scene, size_t roi);

#endif
