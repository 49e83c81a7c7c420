/* What a tally amounts to in a region, as far as its bins can tell. */
#ifndef TURBID_ANALYSIS_QUERY_DOSE_H
#define TURBID_ANALYSIS_QUERY_DOSE_H

#include "analysis/query/selection.h"

typedef struct {
    double value;       /* NaN where the tally gives only the bounds */
    double least, most; /* the second may be infinite */
} Amount;

typedef struct {
    double measure; /* of the whole region, also beyond the tally */
    bool overhangs;
    Amount integral, mean, min, max;
    double threshold;       /* may be NaN */
    Amount above, fraction; /* the measure at or above it, and that as a share of the region */
    Text why_bounded;       /* empty if every amount has a value */
    const Roi *declared;    /* may be NULL */
    double error;           /* of the integral, or NaN */
    const char *no_error;   /* why it is NaN, or NULL */
} Dose;

/* Refuses a selection that is empty. */
bool dose_measure(View *view, const Selection *selection, double threshold, Dose *dose, TurbidError *error);

typedef struct {
    const char *name; /* such as "volume" */
    char units[UNITS_SIZE];
} MeasureWords;

MeasureWords measure_words(const View *view);

#endif
