/* The counters of a Fourier transform at one frequency. */
#ifndef TURBID_SCENE_TRANSFORM_H
#define TURBID_SCENE_TRANSFORM_H

/* The third sums the first two for each photon, which gives their covariance. A round tally, whose sine is 0,
 * has only the first. */
enum { PART_COSINE, PART_SINE, PART_SUM, TRANSFORM_PARTS };

#endif
