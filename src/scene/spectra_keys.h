/* The keys of a scene's `spectra`, and of a medium's `absorbers` and `scattering`. */
#ifndef TURBID_SCENE_SPECTRA_KEYS_H
#define TURBID_SCENE_SPECTRA_KEYS_H

#include "scene/keys.h"

/* In nm. The least is far below light, but above what is meant as micrometres or as the scene's units. */
#define WAVELENGTH .least = 30, .most = 1e6

/* Refuses the node if the scene has none. */
bool need_wavelength(const Reader *reader, const Node *node);

extern const Record SPECTRUM_RECORD, SCATTERING_RECORD;
/* Its owner is a Medium, which also gets its mua. */
extern const ValueType ABSORBERS_VALUE;

#endif
