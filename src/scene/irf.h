/* A detector's instrument response function: rows of a time in ns and a value, joined by straight lines. */
#ifndef TURBID_SCENE_IRF_H
#define TURBID_SCENE_IRF_H

#include "scene/keys.h"

/* The kernel has a table for each bin of time that a response spans. */
enum { MAX_IRF_ROWS = 1 << 17, MAX_IRF_BINS = 1 << 18 };

extern const ValueType IRF_VALUE;
/* Against the other keys of the detector in `node`. */
bool irf_check(const Detector *detector, const Node *node, TurbidError *error);

/* Without the rows of zeros at its ends that add nothing. It borrows the numbers. */
NumberTable irf_trimmed(const NumberTable *irf);
double irf_area(const NumberTable *irf);
/* From its first time to its last. */
static inline double irf_duration(const NumberTable *irf) {
    return irf->values[2 * irf->rows - 2] - irf->values[0];
}

#endif
