/* The borders between tissues in a plane through a volume or a mesh. */
#ifndef TURBID_ANALYSIS_VIEW_OUTLINE_H
#define TURBID_ANALYSIS_VIEW_OUTLINE_H

#include "analysis/figure/figure.h"
#include "analysis/view/slice.h"

/* Finds none unless the slice is a plane through one; a thick one is outlined at its middle. What lies beyond
 * the axes of `frame`, which is optional, may be left out. The caller frees the segments, also after a
 * failure. */
bool outline_find(View *view, const Slice *slice, AxisKind across, AxisKind up, const Figure *frame,
                  Outline *outline, TurbidError *error);

#endif
