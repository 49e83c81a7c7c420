/* How the exact sum of the histories' squared scores is kept. The kernels include this too. */
#ifndef TURBID_SUMS_SQUARES_H
#define TURBID_SUMS_SQUARES_H

/* The square of a history's score is summed in two counters: its lowest SQUARE_LOW_BITS, and the rest. */
enum { SQUARE_LOW_BITS = 48 };

/* Its fourth power spans too many bits for that, so it goes to one of several counters, by its size. A count
 * in each is worth 2^FOURTH_BAND_BITS of those in the one before. */
enum { FOURTH_BANDS = 7, FOURTH_BAND_BITS = 40 };

#endif
