#include "scene/spectra.h"

#include "scene/phase.h"
#include "scene/power.h"

#include <string.h>

/* In nm. */
static const double REFERENCE_WAVELENGTH = 500;

static double per_cm(Units units) { return units == UNITS_MM ? 10 : 1; }

Curve spectrum_named(const Scene *scene, const char *name) {
    for (size_t i = 0; i < scene->spectrum_count; i++) {
        const Spectrum *own = &scene->spectra[i];
        if (strcmp(own->name, name) == 0)
            return (Curve){own->name, own->table.values, own->table.rows, .to_per_cm = per_cm(own->units)};
    }
    const Curve *curve = PUBLISHED_SPECTRA;
    while (curve->name && strcmp(curve->name, name) != 0) curve++;
    return *curve;
}

void curve_span(const Curve *curve, double span[2]) {
    const double first = curve->pairs[0], last = curve->pairs[2 * curve->rows - 2];
    span[0] = fmin(first, last);
    span[1] = fmax(first, last);
}

/* The wavelength is within its span. The order of the rows changes no bit. */
static double interpolate(const Curve *curve, double wavelength) {
    const bool rises = curve->pairs[0] < curve->pairs[2 * curve->rows - 2];
    size_t low = rises ? 0 : curve->rows - 1, high = curve->rows - 1 - low;
    while ((rises ? high - low : low - high) > 1) {
        const size_t middle = (low + high) / 2;
        *(curve->pairs[2 * middle] <= wavelength ? &low : &high) = middle;
    }
    const double *below = curve->pairs + 2 * low, *above = curve->pairs + 2 * high;
    if (wavelength == above[0]) return above[1];
    return below[1] + (above[1] - below[1]) * ((wavelength - below[0]) / (above[0] - below[0]));
}

/* The mua of the pure substance, in the scene's units. */
static double pure_mua(const Scene *scene, const char *name, Curve *lacking) {
    const Curve curve = spectrum_named(scene, name);
    double span[2] = {INFINITY, 0};
    if (curve.name) curve_span(&curve, span);
    if (!curve.name || scene->wavelength < span[0] || scene->wavelength > span[1]) {
        *lacking = curve;
        return NAN;
    }
    return interpolate(&curve, scene->wavelength) * (curve.to_per_cm / per_cm(scene->units)) *
           series_power(scene->wavelength, -curve.power);
}

const Absorber *medium_absorber(const Medium *medium, const char *name) {
    for (size_t i = 0; i < medium->absorber_count; i++)
        if (strcmp(medium->absorbers[i].name, name) == 0) return &medium->absorbers[i];
    return NULL;
}

static double amount_of(const Medium *medium, const char *name) {
    const Absorber *absorber = medium_absorber(medium, name);
    return absorber ? absorber->amount : 0;
}

double absorber_slope(const Scene *scene, const Medium *medium, const Absorber *absorber, Curve *lacking) {
    if (strcmp(absorber->name, BASELINE) == 0) return 1;
    const bool is_blood = strcmp(absorber->name, BLOOD) == 0;
    if (!is_blood && strcmp(absorber->name, SATURATION) != 0) return pure_mua(scene, absorber->name, lacking);
    const double oxy = pure_mua(scene, OXYHAEMOGLOBIN_NAME, lacking),
                 deoxy = pure_mua(scene, DEOXYHAEMOGLOBIN_NAME, lacking);
    const double saturation = amount_of(medium, SATURATION);
    return is_blood ? saturation * oxy + (1 - saturation) * deoxy : amount_of(medium, BLOOD) * (oxy - deoxy);
}

double scattering_factor(const Scene *scene, const Medium *medium) {
    return series_power(scene->wavelength / REFERENCE_WAVELENGTH, -medium->scattering.power);
}

bool medium_slopes(const Scene *scene, const Medium *medium, const char *key, double *dmua, double *dmus) {
    static const char ABSORBERS[] = "absorbers.";
    *dmua = *dmus = 0;
    if (strncmp(key, ABSORBERS, strlen(ABSORBERS)) == 0) {
        const Absorber *absorber = medium_absorber(medium, key + strlen(ABSORBERS));
        if (absorber) *dmua = absorber_slope(scene, medium, absorber, &(Curve){0});
        return absorber && !isnan(*dmua);
    }
    if (!medium->scattering.is_given) return false;
    if (strcmp(key, "scattering.musp_500") == 0)
        *dmus = scattering_factor(scene, medium) / (1 - medium_mean_cosine(medium));
    else if (strcmp(key, "scattering.power") == 0)
        *dmus = -medium->mus * series_log(scene->wavelength / REFERENCE_WAVELENGTH);
    else
        return false;
    return true;
}

bool has_spectral_media(const Scene *scene) {
    for (size_t i = 0; i < scene->media_count; i++)
        if (scene->media[i].absorber_count || scene->media[i].scattering.is_given) return true;
    return has_mie_media(scene);
}

bool has_g1(const Scene *scene) {
    for (size_t i = 0; i < scene->detector_count; i++)
        if (scene->detectors[i].lag_count) return true;
    return false;
}
