/* The keys of media in which a scene asks for derivatives. */
#ifndef TURBID_SCENE_DERIVATIVES_H
#define TURBID_SCENE_DERIVATIVES_H

#include "scene/keys.h"

/* The value of the scene's key `derivatives`. Its owner is the scene, whose media have been read. */
extern const ValueType DERIVATIVES_VALUE;

/* The kernel scores -d/d mua or d/d ln(mus). This turns that into the derivative in the key. */
double derivative_scale(const Scene *scene, const Derivative *derivative);

#endif
