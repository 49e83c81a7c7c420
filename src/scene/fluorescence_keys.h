/* The keys of fluorophores, of the bands that they emit in, and of the choice between lights. */
#ifndef TURBID_SCENE_FLUORESCENCE_KEYS_H
#define TURBID_SCENE_FLUORESCENCE_KEYS_H

#include "scene/keys.h"

extern const Record BAND_RECORD, FLUOROPHORE_RECORD, EMISSION_RECORD;
extern const ValueType LIGHT_VALUE; /* a LightChoice */

/* Once the whole scene is read. */
bool fluorescence_finish(const Reader *reader, const Node *root, Scene *scene);

#endif
