/* The keys of a medium's `mie` and `density`. */
#ifndef TURBID_SCENE_MIE_KEYS_H
#define TURBID_SCENE_MIE_KEYS_H

#include "scene/keys.h"

extern const Record MIE_RECORD;

/* Gives a medium with spheres its phase function and matrix, and what follows from their density. */
bool mie_finish_medium(const Reader *reader, const Node *node, Medium *medium);

#endif
