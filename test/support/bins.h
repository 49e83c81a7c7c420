#ifndef TURBID_TEST_BINS_H
#define TURBID_TEST_BINS_H

#include "result/result.h"

/* The means and errors of some bins of a tally, from a result's file. */
static inline bool result_read_bins(ResultFile *file, const Tally *tally, Range bins, double *mean,
                                    double *standard_error, TurbidError *error) {
    const Series series = tally_series(tally);
    return result_read_series(file, &series, COMPONENT_MEAN, bins, mean, standard_error, error);
}

#endif
