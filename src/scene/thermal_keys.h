/* The keys for heat and pressure, which the light does not depend on. */
#ifndef TURBID_SCENE_THERMAL_KEYS_H
#define TURBID_SCENE_THERMAL_KEYS_H

#include "config/keys.h"
#include "scene/scene.h"

/* In degrees Celsius, unless the scene says otherwise. */
#define BODY_TEMPERATURE 37.0

extern const Record THERMAL_RECORD, HEAT_RECORD;

/* Drops them from a shallow copy of a scene. It gets media of its own, which the caller frees. False when
 * memory runs out. */
bool scene_forget_heat(Scene *copy);

#endif
