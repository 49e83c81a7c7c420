/* The longest hop that a photon may take. The kernel keeps to it, which bounds each deposit and so sets the
 * quanta of the exact sums. */
#ifndef TURBID_SCENE_REACH_H
#define TURBID_SCENE_REACH_H

#include "scene/scene.h"

#include <stdbool.h>

/* In optical depths, mus * length. It is 8 ln 2, so exactly 1 in 256 of the 23-bit random numbers is cut
 * short. */
#define LONGEST_SCATTERING_DEPTH 5.545177444479562
/* In optical depths, mua * length: the range of the kernel's polynomial for exp(-mua * length). */
#define LONGEST_ABSORPTION_DEPTH 0.5

/* A hop ends here without scattering; since its length is exponential, drawing again is exact. INFINITY in a
 * clear medium. */
double medium_longest_hop(const Medium *medium);

typedef struct {
    /* Some medium is so clear that hops would dwarf the scene. They then start at `first_hop` and grow with
     * the path so far, which ends at `longest_path`; otherwise both are INFINITY. */
    bool hops_grow;
    double first_hop, longest_path;
    /* Unless hops grow: the longest hop, and the largest mua * length of one. */
    double hop, loss;
} Reach;

Reach scene_reach(const Scene *scene);

#endif
