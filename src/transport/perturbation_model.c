#include "tally/layout.h"
#include "transport/builder.h"

bool model_add_perturbations(const Scene *scene, const double *mua, size_t count, Model *model,
                             TurbidError *error) {
    const Builder builder = {.scene = scene, .model = model, .error = error};
    const size_t regions = scene_region_count(scene);
    float *excess = builder_add(&builder, &model->perturbations, count * regions, sizeof *excess);
    for (size_t i = 0; excess && i < count * regions; i++) {
        const Medium *medium = scene_region_medium(scene, i % regions);
        excess[i] =
            (float)(mua[i / regions * scene->media_count + (size_t)(medium - scene->media)] - medium->mua);
    }
    const uint64_t subtotals = model->subtotals + count * model->perturbation_subtotals;
    if (subtotals > MOST_SUBTOTALS)
        return refuse(error,
                      "reuse_paths: %zu points with so many detectors need too much memory; split the sweep",
                      count);
    model->subtotals = (uint32_t)subtotals;
    model->perturbation_count = (uint32_t)count;
    model->perturbation_counters = layout_of(scene).counters;
    keep_paths(&builder, false);
    return excess != NULL;
}
