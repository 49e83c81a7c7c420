/* Scenes in which a default, or a rule's edge, would decide something that the user may not have meant. */
#ifndef TURBID_LOAD_AMBIGUITY_H
#define TURBID_LOAD_AMBIGUITY_H

#include "config/keys.h"

/* For a scene that is not stored, before it is turned from world coordinates. */
bool ambiguity_check(const Reader *reader, const Node *root, const Scene *scene);

#endif
