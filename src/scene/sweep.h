/* A scene's sweep: a table of scenes that differ in the values of some keys. Its points are made on demand.
 */
#ifndef TURBID_SCENE_SWEEP_H
#define TURBID_SCENE_SWEEP_H

#include "config/grid.h"
#include "config/places.h"
#include "scene/scene.h"

/* Along an axis, groups of `count` places that lie `stride` apart share their paths. */
typedef struct {
    uint64_t count, stride;
} SharedPlaces;

/* Its points ask for equal photon counts and have arrays with equal axes, and those with equal volumes share
 * one. */
typedef struct Sweep {
    SweepGrid grid;
    bool reuses_paths; /* points are scored from one set of paths where they can: see sharing.h */
    char digest[24];   /* see points_digest */
    struct PointMaker *maker;
    uint32_t owners; /* changed atomically */
    /* Only from sweep_with_goals: the sweep that owns the grid and the maker, and what every point gets. */
    struct Sweep *unaimed;
    Goal *goals;
    size_t goal_count;
    SharedPlaces shared[MAX_SWEEP_AXES]; /* if it reuses paths */
} Sweep;

/* Both take NULL. */
Sweep *sweep_share(Sweep *sweep);
void sweep_release(Sweep *sweep);
/* The same sweep, whose points have these goals of importance; with none, those of their input. The caller
 * releases it. NULL when memory runs out. */
Sweep *sweep_with_goals(Sweep *sweep, const Goal *goals, size_t count);

/* A scene without a sweep is its own one point. */
uint64_t scene_points(const Scene *scene);

/* False for the sweep of a stored scene, until it gets them by scene/text.h. */
bool sweep_has_points(const Sweep *sweep);
/* Opens no file, and threads may call it at once. The caller frees the point, which has no sweep and no
 * `quanta`; after a failure it is zeroed. */
bool sweep_make_point(const Sweep *sweep, uint64_t index, Scene *point, TurbidError *error);
/* Makes every point and keeps it. The caller may change them, for all later calls. NULL on failure. */
Scene *sweep_keep_all_points(Sweep *sweep, TurbidError *error);

/* Each sets that of the scene and of all its points. */
void scene_set_seed(Scene *scene, uint64_t seed);
void scene_set_photons(Scene *scene, uint64_t photons);

/* The points' different volumes, in the order of their first points, so that volume 0 is the head's. A stored
 * sweep's geometries lack their volumes; the points get those that they are given here. */
size_t sweep_volume_count(const Sweep *sweep);
Geometry *sweep_volume(const Sweep *sweep, size_t index);

/* The path of the CSV file that gave its values, or NULL. */
const char *sweep_csv(const Sweep *sweep);

/* All the points of a scene. */
Places places_of(const Scene *scene);
/* Whether a swept key lies within this dotted key, or around it. A stored scene has that of the first point.
 */
bool sweeps_key(const Scene *scene, const char *name);

#endif
