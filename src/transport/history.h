/* The square of a history's score, from which totals, detectors and regions of interest get their errors. */
#ifndef TURBID_TRANSPORT_HISTORY_H
#define TURBID_TRANSPORT_HISTORY_H

#include "sums/squares.h"
#include "transport/model.h"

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

INLINE double subtotal_so_far(const Subtotal *subtotal, uint32_t photon) {
    return subtotal->counts * (subtotal->photon == photon);
}

/* Adds to a subtotal, and returns what that adds to the history's square. */
INLINE Square subtotal_add(Subtotal *subtotal, uint32_t photon, double counts) {
    const double before = subtotal_so_far(subtotal, photon);
    subtotal->counts = before + counts;
    subtotal->photon = photon;
    const Square from = square_of(before), to = square_of(subtotal->counts);
    return (Square){to.low - from.low, to.high - from.high};
}

/* The first of the FOURTH_BANDS that belong to a score's counter; 0 if it has none. */
INLINE uint64_t fourths_counter(const Model *model, uint64_t counter) {
    const FourthsModel *fourths = &model->fourths;
    if (!fourths->first_counter) return 0;
    const uint64_t own = model->perturbation_count ? counter % model->perturbation_counters : counter;
    const uint64_t first = counter - own + fourths->first_counter, sources = fourths->sources;
    /* Each detector's powers end in a counter for what is in no bin. */
    const uint64_t power = own - fourths->first_power, roi = own - fourths->first_roi;
    if (power < model->detector_count * (sources + 1))
        return first + (power - power / (sources + 1)) * FOURTH_BANDS;
    return roi < model->roi_count * sources ? first + (model->detector_count * sources + roi) * FOURTH_BANDS
                                            : 0;
}

/* A fourth power is `counts` in that band, rounded down to 12 bits or more. */
typedef struct {
    double counts;
    uint32_t band;
} Fourth;

INLINE Fourth fourth_of(double counts) {
    Fourth fourth = {(counts * counts) * (counts * counts), 0};
    for (; fourth.counts >= 0x1p52 && fourth.band + 1 < FOURTH_BANDS; fourth.band++)
        fourth.counts *= 1 / (double)(UINT64_C(1) << FOURTH_BAND_BITS);
    fourth.counts = floor(fourth.counts);
    return fourth;
}

#endif
