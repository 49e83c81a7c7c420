/* Where the points of a sweep lie among a run's items and counters. Stored sums depend on it.
 *
 * A part is the photons of one point, or with reused paths those of all the points that share them,
 * its perturbations. Parts follow one another in the items and in the counters. A part's counters are those
 * of its scene, then those of each perturbation, then the engine's one. Without a sweep there is only the
 * scene's. */
#ifndef TURBID_TALLY_PARTS_H
#define TURBID_TALLY_PARTS_H

#include "scene/sweep.h"
#include "sums/sums.h"

typedef struct {
    uint64_t count, perturbations;
    uint64_t scene_counters, part_counters; /* the second without the engine's */
    uint64_t counters, items;               /* of all parts */
    SharedPlaces shared[MAX_SWEEP_AXES];
} Parts;

/* It does not need the sweep's points. */
Parts parts_of(const Scene *scene);
static inline uint64_t part_point_count(const Parts *parts) {
    return parts->perturbations ? parts->perturbations : 1;
}
/* `perturbation` is 0 where there are none. */
uint64_t part_point(const Scene *scene, const Parts *parts, uint64_t part, uint64_t perturbation);
/* The scene in which a part's photons run. With reused paths it has the least mua of each medium, so that no
 * weight grows, and `mua` gets a row for each perturbation; otherwise that is NULL. After the rows comes the
 * scale of each: its lengths over the part's, by which its row has been multiplied. The caller frees both,
 * also after a failure. */
bool part_scene_make(const Scene *scene, const Parts *parts, uint64_t part, Scene *base, double **mua,
                     TurbidError *error);
/* One point as a scene of its own, with its `quanta` if the scene has them. Without a sweep, it is a copy of
 * the scene. Threads may call this at once. The caller frees the point; after a failure it is zeroed. */
bool scene_point_make(const Scene *scene, uint64_t index, Scene *point, TurbidError *error);
/* One point's sums, as if it had run alone, in the same memory. */
Sums point_sums(const Scene *scene, const Parts *parts, const Sums *sums, uint64_t point);
/* The photons in the sums of one part, and the most of any. */
uint64_t part_photons(const Scene *scene, const Parts *parts, const Sums *sums, uint64_t part);
uint64_t most_part_photons(const Scene *scene, const Sums *sums);

#endif
