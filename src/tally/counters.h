/* The order and the worth of the counters that the kernel and the host must agree on. */
#ifndef TURBID_TALLY_COUNTERS_H
#define TURBID_TALLY_COUNTERS_H

#include "sums/squares.h"

#include "scene/transform.h"

/* Where the launched energy ends up; these are the first counters. */
typedef enum {
    TOTAL_SPECULAR,
    TOTAL_ABSORBED,
    TOTAL_ESCAPED,
    TOTAL_MISSED,
    TOTAL_EXPIRED,
    TOTAL_ROULETTE,
    TOTAL_KINDS
} Total;
/* Next come these, in a geometry with a top and a bottom, and then the absorption in each region. */
enum { TOTAL_REFLECTED = TOTAL_KINDS, TOTAL_TRANSMITTED, TOTAL_OF_REGIONS };

/* Emitted light has such totals of its own, apart from the regions. The first holds all that is emitted. */
enum { TOTAL_EMITTED = TOTAL_SPECULAR };

/* The weight that one count of a total stands for in a new run. */
#define WEIGHT_QUANTUM 0x1p-48

/* A sensitivity sums its bins' products with the detected weight, which it takes in counts of this. */
#define PRODUCT_WEIGHT_QUANTUM 0x1p-31

/* A detector is scored as tallies of these kinds. */
typedef enum {
    DETECTED_POWER,
    DETECTED_PACKETS,
    DETECTED_TIME,
    DETECTED_MODULATION,
    DETECTOR_PARTS
} DetectorPart;

/* A detector averages these over its light: the length in each region, g1 at each lag, the factor of each
 * derivative, and I, Q, U and V over I. */
typedef enum { MEAN_PATHS, MEAN_G1, MEAN_DERIVATIVES, MEAN_STOKES, MEAN_KINDS } MeanKind;
/* The counters of one mean: weight * value, and the sum of that count and the weight's count. The squares of
 * the second give the covariance of value and weight. */
enum { MEAN_WEIGHTED, MEAN_PLUS_WEIGHT, MEAN_PARTS };

/* Of weight times the factor in transport/derivatives.h, which is a length or a number. */
#define DERIVATIVE_QUANTUM 0x1p-40

/* What an exported .mc2 needs to normalise a separate source as MCX does. LAUNCH_ENTERED sums the weight that
 * entered the tissue. For LAUNCH_EVEN_RAY each photon draws a second ray, uniformly over the source. It sums
 * the weight with which that ray entered, or with `relaunch` the brightness / peak of the first such ray to
 * enter. */
typedef enum { LAUNCH_ENTERED, LAUNCH_EVEN_RAY, LAUNCH_PARTS } LaunchPart;

#endif
