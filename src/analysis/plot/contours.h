/* The contours of a tally's map. */
#ifndef TURBID_ANALYSIS_PLOT_CONTOURS_H
#define TURBID_ANALYSIS_PLOT_CONTOURS_H

#include "analysis/figure/figure.h"
#include "analysis/view/options.h"
#include "base/error.h"
#include "base/text.h"

/* Owns what its figure points to. */
typedef struct {
    Contour items[MAX_CONTOURS];
    size_t count;
    Text subtitle;
} Contours;

/* Gives a figure that has its values and markers those that the options ask for. The subtitle tells of a
 * level that the map never crosses. `contours` starts as zeros, and is to be freed also after a failure. */
bool contours_add(Contours *contours, const PlotOptions *options, Figure *figure, TurbidError *error);
void contours_free(Contours *contours);

#endif
