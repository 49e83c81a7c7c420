/* The values of a swept key as an axis of a figure. */
#ifndef TURBID_ANALYSIS_FIGURE_SWEPT_AXIS_H
#define TURBID_ANALYSIS_FIGURE_SWEPT_AXIS_H

#include "analysis/figure/figure.h"
#include "config/places.h"

/* It bounds gnuplot's time and memory. */
enum { MAX_DRAWN_VALUES = 1000000 };

/* Owns what its FigureAxis points to. */
typedef struct {
    FigureAxis drawn;
    double *points;
    char **names;
} SweptAxis;

/* `axis` starts as zeros. Release it with swept_axis_free, also after a failure. */
bool swept_axis_make(const SweptKey *key, size_t count, const char *units, SweptAxis *axis,
                     TurbidError *error);
void swept_axis_free(SweptAxis *axis);

#endif
