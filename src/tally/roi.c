#include "tally/roi.h"

#include "scene/source.h"
#include "sums/histories.h"

Estimate roi_estimate(const Scene *scene, const Layout *layout, const Sums *sums, size_t roi, size_t source) {
    const size_t sources = source_results(scene);
    const bool is_weight = scene->tallies[scene->rois[roi].tally].quantity != QUANTITY_FLUENCE;
    return history_estimate(sums, layout->rois + roi * sources + source, layout->squares, sources,
                            layout->roi_quanta[roi] * (double)sources,
                            layout->has_signs && is_weight ? layout->roi_quanta[roi] : 0);
}

const char *roi_units(const Scene *scene, size_t roi) {
    const bool is_length = scene->tallies[scene->rois[roi].tally].quantity == QUANTITY_FLUENCE;
    return is_length ? UNITS_NAMES[scene->units] : "1";
}
