/* A round beam's response on layers, from that of a pencil beam. */
#ifndef TURBID_ANALYSIS_CONVOLVE_CONVOLVE_H
#define TURBID_ANALYSIS_CONVOLVE_CONVOLVE_H

#include "analysis/convolve/spread.h"

typedef struct {
    BeamProfile beam;
    double power;  /* in W; 0 keeps the scene's */
    double to;     /* the end of the new r axes; 0 keeps each tally's, as far as it is known */
    uint64_t bins; /* of those; 0 keeps each tally's */
    void (*warn)(const char *message);
} Convolution;

/* `path` is a result or an .mco file. Release `wide` with derived_free, also after a failure. */
bool convolve_file(const char *path, const Convolution *plan, Derived *wide, TurbidError *error);

#endif
