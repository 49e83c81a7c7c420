#include "tally/roi.h"

#include "scene/source.h"
#include "tally/score.h"

Estimate roi_estimate(const Scene *scene, const Layout *layout, const Sums *sums, size_t roi, size_t source) {
    const size_t sources = source_results(scene);
    const bool is_weight = scene->tallies[scene->rois[roi].tally].quantity != QUANTITY_FLUENCE;
    Score score = layout_score(layout, layout->rois + roi * sources + source, sources);
    if (layout->has_signs && is_weight) score.signed_quantum = layout->roi_quanta[roi];
    return score_estimate(sums, score, layout->roi_quanta[roi] * (double)sources);
}

const char *roi_units(const Scene *scene, size_t roi) {
    const bool is_length = scene->tallies[scene->rois[roi].tally].quantity == QUANTITY_FLUENCE;
    return is_length ? UNITS_NAMES[scene->units] : "1";
}
