/* Refuses a scene in which a default would decide something that the user may not have meant. */
#ifndef TURBID_SCENE_AMBIGUITY_H
#define TURBID_SCENE_AMBIGUITY_H

#include "scene/keys.h"

/* For a scene that is not stored, before it is turned from world coordinates. */
bool ambiguity_check(const Node *root, const Scene *scene, TurbidError *error);

#endif
