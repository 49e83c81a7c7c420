/* A table of scenes that differ in the values of some keys. */
#ifndef TURBID_SCENE_SWEEP_H
#define TURBID_SCENE_SWEEP_H

#include "config/grid.h"
#include "scene/scene.h"

/* Its points have equal photon counts and arrays with equal axes, and those with equal volumes share one. */
typedef struct Sweep {
    SweepGrid grid;
    bool reuses_paths; /* points that differ only in mua are scored from one set of paths */
    Scene *points;     /* none has a sweep; NULL in a stored scene, until they are read too */
    char digest[24];   /* see points_digest */
    uint32_t owners;
} Sweep;

/* Both take NULL. */
Sweep *sweep_share(Sweep *sweep);
void sweep_release(Sweep *sweep);

/* A scene without a sweep is its own one point. */
uint64_t scene_points(const Scene *scene);
const Scene *scene_point(const Scene *scene, uint64_t point);

#endif
