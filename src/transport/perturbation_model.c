#include "scene/scaling.h"
#include "tally/layout.h"
#include "transport/builder.h"

/* The kernel loads whole vectors, so the arrays have room beyond their ends. */
static bool add_scales(const Builder *builder, const double *scales) {
    Model *model = builder->model;
    for (size_t i = 0; i < model->perturbation_count; i++) model->has_scales |= scales[i] != 1;
    if (!model->has_scales) return true;
    float *own =
        builder_add(builder, &model->scales, model->perturbation_count + MOST_SCALES_AT_ONCE, sizeof *own);
    if (!own) return false;
    for (size_t i = 0; i < model->perturbation_count; i++) own[i] = (float)scales[i];
    uint32_t *rows = builder_add(builder, &model->scaled_rows, MOST_SCALES_AT_ONCE, sizeof *rows);
    for (uint32_t i = 0; rows && i < MOST_SCALES_AT_ONCE; i++)
        rows[i] = (uint32_t)(i * model->perturbation_counters);
    return rows != NULL;
}

bool model_add_perturbations(const Scene *scene, const double *mua, size_t count, Model *model,
                             TurbidError *error) {
    const Builder builder = {.scene = scene, .model = model, .error = error};
    const size_t regions = scene_region_count(scene);
    float *excess =
        builder_add(&builder, &model->perturbations, count * regions + MOST_SCALES_AT_ONCE, sizeof *excess);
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
    model->has_probes = false; /* they keep no paths */
    model->subtotals = (uint32_t)subtotals;
    model->perturbation_count = (uint32_t)count;
    model->perturbation_counters = layout_of(scene).counters;
    keep_paths(&builder, false);
    return excess && add_scales(&builder, mua + count * scene->media_count);
}
