#include "sums/histories.h"

#include "tally/layout.h"

#include <math.h>

Moments history_moments(const Sums *sums, uint64_t counter, uint64_t squares, uint64_t shares) {
    if (!sums->items) return (Moments){0};
    return (Moments){sums_total(sums, counter),
                     sums_total(sums, counter + squares) +
                         ldexp(sums_total(sums, counter + 2 * squares), SQUARE_LOW_BITS),
                     (double)sums->items / (double)shares};
}

double effective_histories(Moments moments) {
    return moments.squares > 0 ? moments.sum * moments.sum / moments.squares : 0;
}

double error_of_sum(Moments moments) {
    const double spread = moments.squares - moments.sum * moments.sum / moments.histories;
    /* What is left of equal scores is rounding. */
    if (spread < 0x1p-50 * moments.squares) return 0;
    return sqrt(spread * moments.histories / (moments.histories - 1));
}

Estimate history_estimate(const Sums *sums, uint64_t counter, uint64_t squares, uint64_t shares, double scale,
                          double signed_quantum) {
    Estimate estimate = sums_estimate(sums, counter, scale);
    if (!squares) return estimate;
    const Moments moments = history_moments(sums, counter, squares, shares);
    /* Signed weights cancel in the sum, but as none is above 1, their squares add up to no more than their
     * count. */
    const double histories =
        fmax(effective_histories(moments), moments.squares * signed_quantum * signed_quantum);
    /* Thirty equal scores may give a little less by rounding. */
    const bool is_known = histories > LEAST_HISTORIES - 1e-9;
    estimate.error = is_known ? error_of_sum(moments) / (double)sums->items * scale : NAN;
    return estimate;
}
