/* How the exact sum of the histories' squared scores is kept. The kernels include this too. */
#ifndef TURBID_SUMS_SQUARES_H
#define TURBID_SUMS_SQUARES_H

/* The square of a history's score is summed in two counters: its lowest SQUARE_LOW_BITS, and the rest. */
enum { SQUARE_LOW_BITS = 48 };

#endif
