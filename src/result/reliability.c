#include "result/reliability.h"

#include "scene/channels.h"
#include "scene/source.h"

#include <math.h>

Score goal_score(const Scene *scene, const Layout *layout, Goal goal, size_t source) {
    const size_t sources = source_results(scene);
    const uint64_t first = goal.kind == GOAL_DETECTOR ? layout->detectors[goal.index][DETECTED_POWER].first
                                                      : layout->rois + goal.index * sources;
    return layout_score(layout, first + source, sources);
}

bool goal_wants_source(const Scene *scene, Goal goal, size_t source) {
    return goal.kind != GOAL_DETECTOR || scene_wants_pair(scene, (Pair){source, goal.index});
}

double variance_of_variance(const Scene *scene, const Layout *layout, const Sums *sums, Goal goal,
                            size_t source) {
    if (!layout->fourths || !layout->squares) return NAN;
    const size_t row = goal.index + (goal.kind == GOAL_ROI ? scene->detector_count : 0);
    const uint64_t first = layout->fourths + (row * source_results(scene) + source) * FOURTH_BANDS;
    double fourths = 0;
    for (uint32_t band = 0; band < FOURTH_BANDS; band++)
        fourths += ldexp(sums_total(sums, first + band), (int)band * FOURTH_BAND_BITS);
    const double squares = score_moments(sums, goal_score(scene, layout, goal, source)).squares;
    return squares > 0 ? fourths / (squares * squares) : NAN;
}

bool has_few_histories(const Scene *scene, const Layout *layout, const Sums *sums, Goal goal) {
    for (size_t source = 0; layout->squares && source < source_results(scene); source++)
        if (goal_wants_source(scene, goal, source) &&
            effective_histories(score_moments(sums, goal_score(scene, layout, goal, source))) <
                TRUSTED_HISTORIES)
            return true;
    return false;
}

bool has_heavy_histories(const Scene *scene, const Layout *layout, const Sums *sums, Goal goal) {
    for (size_t source = 0; source < source_results(scene); source++)
        if (goal_wants_source(scene, goal, source) &&
            variance_of_variance(scene, layout, sums, goal, source) > TRUSTED_VARIANCE_OF_VARIANCE)
            return true;
    return false;
}
