/* Whether two inputs ask for the same sums. */
#ifndef TURBID_RUN_IDENTITY_H
#define TURBID_RUN_IDENTITY_H

#include "rcwa/sweep.h"
#include "scene/scene.h"

/* Leaves out the seed and the photon count, which are a matter for the ranges, and the limit of records. */
bool same_scene(const Scene *scene, const Scene *other);
bool same_gratings(const GratingSweep *gratings, const GratingSweep *other);

#endif
