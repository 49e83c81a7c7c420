/* The lines along which a map has given values. */
#ifndef TURBID_ANALYSIS_FIGURE_ISOLINES_H
#define TURBID_ANALYSIS_FIGURE_ISOLINES_H

#include "analysis/figure/figure.h"

/* Finds the lines at the contour's level, between the centres of the cells. An empty cell ends a line, since
 * it may lie outside the tissue. False when memory runs out; the caller frees the segments in any case. */
bool isolines_trace(const Figure *map, Contour *contour);
/* Finds a place for each label on its line, clear of the frame, the markers and the other labels. */
void isolines_place_labels(const Figure *map, Contour *contours, size_t count);

#endif
