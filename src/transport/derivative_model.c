/* What the kernel needs for derivatives and for the field autocorrelation. */
#include "transport/builder.h"

#include <math.h>

void keep_paths(const Builder *builder, bool counts_collisions) {
    PathShape *shape = &builder->model->kept_paths;
    *shape = (PathShape){(uint32_t)scene_region_count(builder->scene),
                         counts_collisions || shape->rows > 1 ? PATH_ROWS : 1, shape->stokes};
    require_feature(builder, FEATURE_OPTICAL_PATH);
    if (counts_collisions) require_feature(builder, FEATURE_COLLISIONS);
}

bool add_derivatives(const Builder *builder, const Layout *layout) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    if (!scene->derivative_count) return true;
    const size_t regions = scene_region_count(scene);
    float *factors =
        builder_add(builder, &model->derivatives, scene->derivative_count * 2 * regions, sizeof *factors);
    if (!factors) return false;
    const double unit = WEIGHT_QUANTUM / DERIVATIVE_QUANTUM;
    for (size_t i = 0; i < scene->derivative_count; i++, factors += 2 * regions) {
        const Derivative *derivative = &scene->derivatives[i];
        const Medium *medium = &scene->media[derivative->medium];
        keep_paths(builder, derivative->is_of_scattering);
        for (size_t region = 0; region < regions; region++) {
            const double own = scene_region_medium(scene, region) == medium ? unit : 0;
            factors[region] = (float)(derivative->is_of_scattering ? -medium->mus * own : own);
            factors[regions + region] = (float)(derivative->is_of_scattering ? own : 0);
        }
    }
    model->derivative_count = (uint32_t)scene->derivative_count;
    model->derivative_counter = layout->derivatives;
    if (model->splits)
        model->first_derivative_subtotal = add_subtotals(builder, model->derivative_count * TOTAL_OF_REGIONS);
    return true;
}

/* A path with the momentum transfer Y in the medium keeps exp(-rate Y lag) of its field's correlation. The
 * rate is 2 k^2 D, in 1/s, with the wavenumber k in the medium and the scatterers' coefficient of diffusion
 * D. */
static double decorrelation_rate(const Scene *scene, const Medium *medium) {
    const double wavelength = scene->wavelength * (scene->units == UNITS_MM ? 1e-6 : 1e-7);
    const double wavenumber = 2 * M_PI * medium->n / wavelength;
    return 2 * wavenumber * wavenumber * medium->brownian_diffusion;
}

bool add_lags(const Builder *builder, const Detector *detector, DetectorModel *model) {
    const Scene *scene = builder->scene;
    if (!detector->lag_count) return true;
    keep_paths(builder, true);
    float *lags = builder_add(builder, &model->lags, detector->lag_count, sizeof *lags);
    if (!lags) return false;
    for (size_t i = 0; i < detector->lag_count; i++) lags[i] = (float)detector->lags[i];
    float *rates = builder_add(builder, &model->decorrelation, scene_region_count(scene), sizeof *rates);
    for (size_t i = 0; rates && i < scene_region_count(scene); i++)
        rates[i] = (float)decorrelation_rate(scene, scene_region_medium(scene, i));
    return rates != NULL;
}
