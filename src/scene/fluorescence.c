#include "scene/fluorescence.h"

#include "scene/phase.h"
#include "scene/spectra.h"

#include <math.h>
#include <string.h>

uint32_t emitted_bands(const Scene *scene) {
    if (!scene->has_fluorophores) return 0;
    return scene->band_count ? (uint32_t)scene->band_count : 1;
}

bool has_families(const Scene *scene) { return scene->importance.goal_count || scene->has_fluorophores; }

bool has_emission_detector(const Scene *scene) {
    for (size_t i = 0; i < scene->detector_count; i++)
        if (is_emitted(scene->detectors[i].light)) return true;
    return false;
}

static void overlay(EmissionOptics *optics, const EmissionOptics *own) {
    if (!own->is_given) return;
    if (!isnan(own->mua)) optics->mua = own->mua;
    if (!isnan(own->g)) optics->g = own->g;
    if (isnan(own->mus) && isnan(own->musp)) return;
    optics->mus = own->mus;
    optics->musp = own->musp;
}

EmissionOptics emission_optics(const Scene *scene, const Medium *medium, uint32_t band) {
    EmissionOptics optics = {NO_EMISSION_OPTICS};
    if (!band) return optics;
    overlay(&optics, &medium->emission);
    for (size_t i = 0; i < medium->band_count; i++)
        if (strcmp(medium->bands[i].name, scene->bands[band - 1].name) == 0)
            overlay(&optics, &medium->bands[i]);
    return optics;
}

static double band_wavelength(const Scene *scene, uint32_t band) {
    return band && scene->band_count ? scene->bands[band - 1].wavelength : 0;
}

static double absorbers_mua(const Scene *scene, const Medium *medium) {
    double mua = 0;
    for (const Absorber *at = medium->absorbers; at < medium->absorbers + medium->absorber_count; at++)
        if (at->amount != 0 && strcmp(at->name, SATURATION) != 0)
            mua += at->amount * absorber_slope(scene, medium, at, &(Curve){0});
    return mua;
}

Medium medium_in_band(const Scene *scene, const Medium *medium, uint32_t band) {
    Medium own = *medium;
    if (!band) return own;
    EmissionOptics optics = emission_optics(scene, medium, band);
    Scene shifted = *scene;
    shifted.wavelength = band_wavelength(scene, band);
    if (shifted.wavelength > 0 && isnan(optics.mua) && medium->absorber_count)
        own.mua = absorbers_mua(&shifted, medium);
    if (shifted.wavelength > 0 && isnan(optics.mus) && isnan(optics.musp) && medium->scattering.is_given)
        optics.musp = medium->scattering.musp_500 * scattering_factor(&shifted, medium);
    if (!isnan(optics.g)) {
        own.g = optics.g;
        own.g2 = own.weight2 = 0;
        own.phase_table = own.scattering_matrix = own.matrix_ratios = (NumberTable){0};
        own.mie = (Mie){0};
    }
    if (!isnan(optics.mua)) own.mua = optics.mua;
    if (!isnan(optics.mus)) own.mus = optics.mus;
    if (!isnan(optics.musp)) own.mus = optics.musp / (1 - medium_mean_cosine(&own));
    return own;
}

size_t lit_region_count(const Scene *scene) { return scene_region_count(scene) * (1 + emitted_bands(scene)); }

Medium lit_region_medium(const Scene *scene, size_t index) {
    const size_t regions = scene_region_count(scene);
    return medium_in_band(scene, scene_region_medium(scene, index % regions), (uint32_t)(index / regions));
}

double band_share(const Scene *scene, const Fluorophore *fluorophore, uint32_t band) {
    double sum = 0;
    for (size_t i = 0; i < scene->band_count; i++) sum += fluorophore->spectrum[i];
    return sum > 0 ? fluorophore->spectrum[band - 1] / sum : 1;
}

double band_energy(const Scene *scene, uint32_t band) {
    const double wavelength = band_wavelength(scene, band);
    return wavelength > 0 && scene->wavelength > 0 ? scene->wavelength / wavelength : 1;
}

double mean_band_energy(const Scene *scene, const Fluorophore *fluorophore) {
    double energy = 0;
    for (uint32_t band = 1; band <= emitted_bands(scene); band++)
        energy += band_share(scene, fluorophore, band) * band_energy(scene, band);
    return energy;
}

bool has_own_band_mua(const Scene *scene, const Medium *medium, uint32_t band) {
    return !isnan(emission_optics(scene, medium, band).mua) || medium->absorber_count;
}

double mua_for_light(const Scene *scene, const Medium *medium, double mua, LightChoice light,
                     double emitted) {
    if (light == LIGHT_EXCITATION) return mua;
    const uint32_t bands = emitted_bands(scene);
    double sum = 0;
    for (uint32_t band = 1; band <= bands; band++) {
        const double own =
            has_own_band_mua(scene, medium, band) ? medium_in_band(scene, medium, band).mua : mua;
        if (band == light) return own;
        sum += own * (light == LIGHT_HEAT ? band_energy(scene, band) : 1) / bands;
    }
    if (light == LIGHT_EMISSION) return sum;
    const Fluorophore *dye = &medium->fluorophore;
    return fmax(mua - dye->mua * dye->yield * mean_band_energy(scene, dye), 0) + emitted * sum;
}
