/* A medium's coefficients at the scene's wavelength, from its absorbers and its law of scattering. */
#ifndef TURBID_SCENE_SPECTRA_H
#define TURBID_SCENE_SPECTRA_H

#include "scene/scene.h"
#include "scene/spectra_data.h"

/* The absorbers that are not names of spectra. */
#define BLOOD "blood"
#define SATURATION "saturation"
#define BASELINE "baseline"

/* The scene's own spectrum of that name, or else the published one. It has no name if there is neither. */
Curve spectrum_named(const Scene *scene, const char *name);
/* Its least and greatest wavelengths. */
void curve_span(const Curve *curve, double span[2]);
/* NULL if the medium does not list it. */
const Absorber *medium_absorber(const Medium *medium, const char *name);

/* d mua / d amount of one of the medium's absorbers. If the wavelength is outside a spectrum that it needs,
 * it is NaN and `lacking` gets that spectrum. */
double absorber_slope(const Scene *scene, const Medium *medium, const Absorber *absorber, Curve *lacking);
/* (wavelength / 500 nm)^-power */
double scattering_factor(const Scene *scene, const Medium *medium);

/* The slopes of mua and mus in a key such as "absorbers.blood" or "scattering.power". False if the medium has
 * no such key, or if it is an amount of 0 whose spectrum does not reach the wavelength. */
bool medium_slopes(const Scene *scene, const Medium *medium, const char *key, double *dmua, double *dmus);

/* Whether any medium has absorbers, a law of scattering or Mie spheres. */
bool has_spectral_media(const Scene *scene);
/* Whether any detector has a g1, whose wavenumber follows the wavelength. */
bool has_g1(const Scene *scene);

#endif
