/* A cumulative dose-volume histogram: how much of a region gets at least each of a row of doses. */
#ifndef TURBID_ANALYSIS_QUERY_HISTOGRAM_H
#define TURBID_ANALYSIS_QUERY_HISTOGRAM_H

#include "analysis/query/dose.h"

enum { HISTOGRAM_STEPS = 500 };

typedef struct {
    double top;                           /* the last level; the first is 0 */
    double measure;                       /* of the whole region */
    double at_least[HISTOGRAM_STEPS + 1]; /* the measure at or above each level */
} Histogram;

/* For a selection whose dose has a `max`, and that lies within its tally. */
bool histogram_measure(View *view, const Selection *selection, double top, Histogram *histogram,
                       TurbidError *error);

/* Refuses a name that is neither a table's nor a picture's. */
bool histogram_check_name(const char *path, TurbidError *error);
/* A picture marks the threshold, unless that is NaN. */
bool histogram_write(const Histogram *histogram, const View *view, const Selection *selection,
                     double threshold, const char *path, TurbidError *error);

#endif
