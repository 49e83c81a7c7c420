/* Fluorescence: which lights a scene has, and what its media are for each. Band 0 is the excitation, and the
 * bands of emitted light count from 1. */
#ifndef TURBID_SCENE_FLUORESCENCE_H
#define TURBID_SCENE_FLUORESCENCE_H

#include "scene/scene.h"

/* 0 if no medium has a fluorophore, and 1 if the scene names no bands. */
uint32_t emitted_bands(const Scene *scene);
/* Whether a history may have several packets, whose scores are then parts of its own. */
bool has_families(const Scene *scene);

static inline bool is_emitted(LightChoice light) { return light != LIGHT_EXCITATION && light != LIGHT_HEAT; }
bool has_emission_detector(const Scene *scene);

/* The keys that the medium has for a band of emitted light; NAN where it has none. */
EmissionOptics emission_optics(const Scene *scene, const Medium *medium, uint32_t band);
/* It borrows the medium's arrays. Its mua is NAN if a spectrum does not reach the band. */
Medium medium_in_band(const Scene *scene, const Medium *medium, uint32_t band);

/* Each region once for each light, those of the excitation first. */
size_t lit_region_count(const Scene *scene);
Medium lit_region_medium(const Scene *scene, size_t index);

/* The share of a fluorophore's photons that are in a band of emitted light. */
double band_share(const Scene *scene, const Fluorophore *fluorophore, uint32_t band);
/* The energy of a photon over that of a launched one; 1 unless both wavelengths are known. */
double band_energy(const Scene *scene, uint32_t band);
/* The same of all that a fluorophore emits. */
double mean_band_energy(const Scene *scene, const Fluorophore *fluorophore);

/* If not, a voxel's own mua holds in that band too. */
bool has_own_band_mua(const Scene *scene, const Medium *medium, uint32_t band);
/* What a medium takes of a light, per unit of fluence, where the excitation has this mua. Bands are taken to
 * have equal fluences, and for heat their sum is taken as `emitted` times that of the excitation. */
double mua_for_light(const Scene *scene, const Medium *medium, double mua, LightChoice light, double emitted);

#endif
