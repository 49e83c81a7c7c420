/* Spreads light that is binned in rings over the profile of a round beam. */
#ifndef TURBID_ANALYSIS_CONVOLVE_RINGS_H
#define TURBID_ANALYSIS_CONVOLVE_RINGS_H

#include "scene/scene.h"

typedef struct {
    bool is_gaussian;
    double radius; /* of a Gaussian, where its intensity is 1/e^2 of the peak */
} BeamProfile;

/* Takes light on the axis, as much as the first ring of `from` holds at a density of 1, and gives its mean
 * density in each ring of `to`. */
void point_spread(BeamProfile beam, const Axis *from, const Axis *to, double *densities);
/* Takes light that is even over one ring of `from`, with a density of 1, and gives its mean density in each
 * ring of `to`. */
void ring_spread(BeamProfile beam, const Axis *from, uint64_t ring, const Axis *to, double *densities);
/* The share of the beam that falls beyond a radius when its centre lies evenly in one ring of `rings`. */
double share_beyond(BeamProfile beam, const Axis *rings, uint64_t ring, double radius);

#endif
