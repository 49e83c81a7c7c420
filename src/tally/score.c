#include "tally/score.h"

#include "scene/source.h"

#include <math.h>

Score layout_score(const Layout *layout, uint64_t counter, uint64_t shares) {
    return (Score){counter, layout->squares, shares, 0};
}

Score tally_score(const Tally *tally, const TallyLayout *layout, uint64_t counter) {
    return (Score){counter, layout->squares, axis_cells(tally, AXIS_SOURCE),
                   layout->has_signs ? layout->quantum : 0};
}

Score signal_score(const Tally *tally, const TallyLayout *layout, uint64_t counter) {
    return (Score){counter, layout->signals.squares,
                   layout->scene ? source_results(layout->scene) : axis_cells(tally, AXIS_SOURCE),
                   layout->has_signs ? layout->signals.quantum : 0};
}

Moments score_moments(const Sums *sums, Score score) {
    return history_moments(sums, score.counter, score.squares, score.shares);
}

Estimate score_estimate(const Sums *sums, Score score, double scale) {
    Estimate estimate = sums_estimate(sums, score.counter, scale);
    if (!score.squares) return estimate;
    const Moments moments = score_moments(sums, score);
    /* Signed weights cancel in the sum, which makes the effective count too low. But no weight is above 1, so
     * the sum of their squares is a lower bound on their count too. */
    const double histories =
        fmax(effective_histories(moments), moments.squares * score.signed_quantum * score.signed_quantum);
    /* Rounding may leave exactly LEAST_HISTORIES equal scores a little short. */
    const bool is_known = histories > LEAST_HISTORIES - 1e-9;
    estimate.error = is_known ? error_of_sum(moments) / (double)sums->items * scale : NAN;
    return estimate;
}
