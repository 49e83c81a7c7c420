/* The part of a map that is worth showing. */
#ifndef TURBID_ANALYSIS_FIGURE_LIGHT_H
#define TURBID_ANALYSIS_FIGURE_LIGHT_H

#include "analysis/figure/figure.h"

/* For each way, from where to where the values show on the map's scale, with a margin. An axis that would
 * lose little stays whole, and so does a dark map. */
void light_extent(const Figure *figure, double extent[2][2]);

#endif
