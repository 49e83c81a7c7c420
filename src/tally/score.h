/* Estimates of the counters that also sum each history's squared score. */
#ifndef TURBID_TALLY_SCORE_H
#define TURBID_TALLY_SCORE_H

#include "sums/histories.h"
#include "tally/layout.h"

typedef struct {
    uint64_t counter;
    uint64_t squares;      /* as in a TallyLayout; if it is 0, the error comes from batches */
    uint64_t shares;       /* each separate source has one of this many equal shares of the histories */
    double signed_quantum; /* the weight of one count, if weights of both signs are summed; otherwise 0 */
} Score;

/* One of the layout's first `scores` counters, taken to have one sign. */
Score layout_score(const Layout *layout, uint64_t counter, uint64_t shares);
/* A counter of a tally, and that of the detected power which the tally belongs to. */
Score tally_score(const Tally *tally, const TallyLayout *layout, uint64_t counter);
Score signal_score(const Tally *tally, const TallyLayout *layout, uint64_t counter);

/* `squares` must not be 0. */
Moments score_moments(const Sums *sums, Score score);
/* The mean over all photons, times `scale`. Its error is NaN with fewer than LEAST_HISTORIES effective
 * histories. */
Estimate score_estimate(const Sums *sums, Score score, double scale);

#endif
