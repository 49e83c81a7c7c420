/* The scale of a figure's values. */
#ifndef TURBID_ANALYSIS_FIGURE_SCALE_H
#define TURBID_ANALYSIS_FIGURE_SCALE_H

#include "analysis/figure/figure.h"

typedef struct {
    double low, high;
    bool logarithmic;
    bool diverges; /* of colours: zero is white, and the sign gives the hue */
    double knee;   /* if not 0, a diverging scale is linear below this magnitude and logarithmic above */
} Scale;

Scale curve_scale(const Figure *figure);
Scale colour_scale(const Figure *figure);

/* Where a value lies along a colour bar; NaN if it has no colour. gnuplot takes the plain logarithm itself.
 */
double scale_place(Scale scale, double value);
/* Whether its colour differs from that of no light. */
bool scale_shows(Scale scale, double value);

#endif
