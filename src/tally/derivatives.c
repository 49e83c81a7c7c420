#include "tally/derivatives.h"

#include "scene/derivatives.h"
#include "scene/fluorescence.h"
#include "tally/score.h"

#include <math.h>

/* Adding zero turns -0 into 0. */
static Estimate scaled(Estimate estimate, double scale) {
    return (Estimate){estimate.mean * scale + 0.0, estimate.error * fabs(scale)};
}

/* Scores of both signs cancel, so their sum need not tell whether enough histories carry it. */
static Estimate estimate_of(Moments moments, const Sums *sums, bool is_carried) {
    const bool is_known = is_carried || effective_histories(moments) >= LEAST_HISTORIES;
    return (Estimate){moments.sum / (double)sums->items,
                      is_known ? error_of_sum(moments) / (double)sums->items : NAN};
}

/* Whether a history that ends in `end` counts for `total`. Absorbed is what does not end otherwise. */
static bool contains(size_t total, size_t end) {
    return total == end || total == TOTAL_ABSORBED || (total == TOTAL_ESCAPED && end >= TOTAL_REFLECTED);
}

/* See score_total_derivatives. */
static Moments total_moments(const Scene *scene, const Layout *layout, const Sums *sums, size_t total,
                             size_t derivative) {
    const uint64_t first = layout->derivatives + derivative * TOTAL_OF_REGIONS;
    Moments all = score_moments(sums, layout_score(layout, first + total, 1));
    for (size_t end = 0; !has_families(scene) && end < TOTAL_OF_REGIONS; end++) {
        if (end == total || !contains(total, end)) continue;
        const Moments part = score_moments(sums, layout_score(layout, first + end, 1));
        all.sum += part.sum;
        all.squares += part.squares;
    }
    return all;
}

Estimate total_derivative(const Scene *scene, const Layout *layout, const Sums *sums, size_t total,
                          size_t derivative) {
    if (total == TOTAL_SPECULAR || total == TOTAL_MISSED || total == TOTAL_ROULETTE) return (Estimate){0, 0};
    const bool is_carried = !isnan(total_estimate(scene, layout, sums, total).error);
    const double scale =
        layout->derivative_quantum * derivative_scale(scene, &scene->derivatives[derivative]);
    return scaled(estimate_of(total_moments(scene, layout, sums, total, derivative), sums, is_carried),
                  total == TOTAL_ABSORBED ? -scale : scale);
}

static bool has_error(const Layout *layout, const Sums *sums, size_t detector, size_t source) {
    const TallyLayout *power = &layout->detectors[detector][DETECTED_POWER];
    Score score = layout_score(layout, power->first + source, power->bins);
    if (layout->has_signs) score.signed_quantum = power->quantum;
    return !isnan(score_estimate(sums, score, 1).error);
}

Estimate detected_sum(const Layout *layout, const Sums *sums, size_t detector, MeanKind kind, size_t source,
                      size_t place) {
    const MeanLayout *means = &layout->means[detector][kind];
    const uint64_t sources = layout->detectors[detector][DETECTED_POWER].bins;
    const Score score = layout_score(layout, mean_counter(means, source, place) + MEAN_WEIGHTED, sources);
    return scaled(estimate_of(score_moments(sums, score), sums, has_error(layout, sums, detector, source)),
                  means->quantum * (double)sources);
}

Estimate detector_derivative(const Scene *scene, const Layout *layout, const Sums *sums, size_t detector,
                             size_t source, size_t derivative) {
    return scaled(detected_sum(layout, sums, detector, MEAN_DERIVATIVES, source, derivative),
                  derivative_scale(scene, &scene->derivatives[derivative]));
}

Estimate relative_derivative(const Scene *scene, const Layout *layout, const Sums *sums, size_t detector,
                             size_t source, size_t derivative) {
    return scaled(detected_mean(layout, sums, detector, MEAN_DERIVATIVES, source, derivative),
                  derivative_scale(scene, &scene->derivatives[derivative]));
}
