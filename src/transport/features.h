/* The features that would slow the inner loop of scenes that do not use them. They are independent of each
 * other.
 *
 * Each geometry's kernel is compiled for the few sets in EACH_FEATURE_SET, and a model runs on the first set
 * that has all its features. So a new feature adds no kernel: it joins the last set, which has all. A feature
 * that acts only between rounds, such as a detector, needs no flag. Which kernel runs a photon never changes
 * its history. */
#ifndef TURBID_TRANSPORT_FEATURES_H
#define TURBID_TRANSPORT_FEATURES_H

#include <stdint.h>

typedef enum {
    FEATURE_OPTICAL_PATH = 1 << 0,  /* a packet keeps its optical path, which is its time */
    FEATURE_TIME_BINS = 1 << 1,     /* deposits along paths have a time */
    FEATURE_POSITION_BINS = 1 << 2, /* they have a position; without this they only have a cell */
    FEATURE_SOURCE_BINS = 1 << 3,   /* they have the number of their source */
    FEATURE_SIGNS = 1 << 4,         /* some photons count negative, or deposits are modulated */
    FEATURE_MIXED_PHASES = 1 << 5,  /* some phase function is not one Henyey-Greenstein term */
    FEATURE_PLANAR_SCATTERING = 1 << 6,
    FEATURE_CELL_OPTICS = 1 << 7, /* each cell has its own mua and mus */
    FEATURE_REPLAY = 1 << 8,      /* detected photons run again, to score sensitivities */
    FEATURE_SPLITS = 1 << 9,      /* weight windows; see CHEAP_FEATURES */
    FEATURE_COLLISIONS =
        1 << 10,              /* a packet counts its scatterings and its momentum transfer, or sends probes */
    FEATURE_FIELDS = 1 << 11, /* the optodes' fields of adjoint sensitivities */
    FEATURE_POLARISATION = 1 << 12,
    FEATURE_FLUORESCENCE = 1 << 14
} Feature;

typedef uint32_t Features; /* a set of them */

#define ALL_FEATURES UINT32_MAX
/* A back end defines CHEAP_FEATURES, which cost it nothing and so are in all its kernels. */
/* What nearly every scene needs: in a geometry with cells a time limit, and in any other a tally along
 * coordinates. */
#define BASIC_FEATURES                                                                                       \
    ((Features)(GEOMETRY_HAS_CELLS ? FEATURE_OPTICAL_PATH : FEATURE_POSITION_BINS) | CHEAP_FEATURES)
/* Derivatives, records, g1 and cameras need the collisions. Only in voxels is a position costly to find. */
#define TIMED_FEATURES                                                                                       \
    (BASIC_FEATURES | FEATURE_OPTICAL_PATH | FEATURE_TIME_BINS | FEATURE_COLLISIONS |                        \
     (GEOMETRY_HAS_VOXELS ? 0 : FEATURE_POSITION_BINS))

/* A name, the set, and whether it is compiled for this geometry. */
/* clang-format off */
#define EACH_FEATURE_SET(apply) \
    apply(basic, BASIC_FEATURES, true) \
    apply(timed, TIMED_FEATURES, !GEOMETRY_IS_INFINITE) \
    apply(general, ALL_FEATURES, true)
/* clang-format on */

#define HAS_ALL_FEATURES(set, needed) (!((needed) & ~(Features)(set)))

#endif
