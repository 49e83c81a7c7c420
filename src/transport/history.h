/* The square of a history's score, from which totals, detectors and regions of interest get their errors. */
#ifndef TURBID_TRANSPORT_HISTORY_H
#define TURBID_TRANSPORT_HISTORY_H

#include "sums/squares.h"

#include <math.h>

/* A history's score so far, for a counter that it may add to several times. Zeroed, it is unused. */
typedef struct {
    double counts;
    uint32_t photon; /* whose they are */
} Subtotal;

/* Whole numbers: the square is low + high * 2^SQUARE_LOW_BITS. */
typedef struct {
    double low, high;
} Square;

/* Of a whole number. It is exact for one of up to 26 significant bits, such as any float. */
INLINE Square square_of(double counts) {
    const double unit = (double)(UINT64_C(1) << SQUARE_LOW_BITS);
    const double square = counts * counts, high = floor(square * (1 / unit));
    return (Square){square - high * unit, high};
}

/* Adds to a subtotal, and returns what that adds to the history's square. */
INLINE Square subtotal_add(Subtotal *subtotal, uint32_t photon, double counts) {
    const double before = subtotal->counts * (subtotal->photon == photon);
    subtotal->counts = before + counts;
    subtotal->photon = photon;
    const Square from = square_of(before), to = square_of(subtotal->counts);
    return (Square){to.low - from.low, to.high - from.high};
}

#endif
