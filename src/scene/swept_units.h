/* The units in which a scene takes a swept key. */
#ifndef TURBID_SCENE_SWEPT_UNITS_H
#define TURBID_SCENE_SWEPT_UNITS_H

#include "config/grid.h"
#include "scene/scene.h"

/* Such as "nm" or "1/cm"; empty for plain numbers, and where the key's name does not tell. */
const char *swept_key_units(const Scene *scene, const SweptKey *key);

#endif
