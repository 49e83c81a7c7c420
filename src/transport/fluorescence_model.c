/* What the kernel needs for fluorescence: see excitation.h and emission.h. */
#include "scene/fluorescence.h"
#include "transport/builder.h"

#include <math.h>

static LightChoice goal_light(const Scene *scene, Goal goal) {
    if (goal.kind == GOAL_DETECTOR) return scene->detectors[goal.index].light;
    return scene->tallies[goal.kind == GOAL_ROI ? scene->rois[goal.index].tally : goal.index].light;
}

/* Light that runs backwards has a map, but no list of goals. */
static void choose_steered(const Scene *scene, FluorescenceModel *model) {
    const Importance *importance = &scene->importance;
    for (size_t i = 0; i < importance->goal_count; i++) {
        const bool is_of_emission = importance->goals && is_emitted(goal_light(scene, importance->goals[i]));
        model->steers_emission |= is_of_emission;
        model->steers_excitation |= !is_of_emission;
    }
}

/* `row` is the region's for the excitation. */
static void set_region(const Builder *builder, const Medium *medium, float *row) {
    const Scene *scene = builder->scene;
    const size_t stride = builder->model->region_stride;
    const Fluorophore *fluorophore = &medium->fluorophore;
    const double rate = fluorophore->mua * fluorophore->yield;
    for (uint32_t band = 1; band <= emitted_bands(scene); band++) {
        float *own = row + (size_t)band * builder->model->fluorescence.band_rows;
        const EmissionOptics optics = emission_optics(scene, medium, band);
        own[DYE_SHARE * stride] = (float)band_share(scene, fluorophore, band);
        own[DYE_ENERGY * stride] = (float)band_energy(scene, band);
        own[DYE_HAS_MUA * stride] = (float)has_own_band_mua(scene, medium, band);
        own[DYE_HAS_MUS * stride] =
            (float)(!isnan(optics.mus) || !isnan(optics.musp) || medium->scattering.is_given);
    }
    row[DYE_RATE * stride] = (float)rate;
    row[DYE_DELAY * stride] = (float)(fluorophore->lifetime * scene_light_speed(scene));
    row[DYE_ENERGY * stride] = 1;
    row[DYE_ENERGY_RATE * stride] = (float)(rate * mean_band_energy(scene, fluorophore));
}

bool add_fluorescence(const Builder *builder) {
    const Scene *scene = builder->scene;
    FluorescenceModel *model = &builder->model->fluorescence;
    model->bands = emitted_bands(scene);
    if (!model->bands) return true;
    require_feature(builder, FEATURE_FLUORESCENCE);
    choose_steered(scene, model);
    model->first_total = (uint32_t)layout_of(scene).emission;
    model->first_subtotal = add_subtotals(builder, TOTAL_OF_REGIONS);
    float *table = builder_add(builder, &model->table, (uint64_t)DYE_COLUMNS * builder->model->region_stride,
                               sizeof *table);
    for (size_t i = 0; table && i < scene_region_count(scene); i++)
        set_region(builder, scene_region_medium(scene, i), table + 1 + i);
    return table != NULL;
}
