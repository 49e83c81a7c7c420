/* Joins slices from the substrate upwards. With light from above alone, a scattering matrix needs only its
 * reflection block, and for each slice the map that takes the amplitudes down through it. */
#ifndef TURBID_RCWA_CASCADE_H
#define TURBID_RCWA_CASCADE_H

#include "rcwa/modes.h"

typedef struct {
    const Basis *basis;
    Complex below;     /* the permittivity of the substrate */
    Complex *e, *h;    /* column by column, the fields that the slices so far allow at their top */
    Complex *descents; /* for each, from the amplitudes of those columns at its top to those at its bottom */
    size_t count;
    Scratch scratch;
    Complex *room;
} Cascade;

/* One plane wave on each side, scaled so that the square of its modulus is its power. */
typedef struct {
    Complex reflected, transmitted;
} Amplitudes;

/* How many complex numbers a cascade holds. */
double cascade_numbers(double waves, double slices);
/* False when memory runs out. The caller frees `room`. */
bool cascade_start(const Basis *basis, Complex below, size_t slices, Cascade *cascade);
/* These two return false if a matrix is singular. */
bool cascade_add(Cascade *cascade, Modes modes, double depth);
/* Adds the sector's share to each harmonic's s and p amplitudes, for an incident field of 1. */
bool cascade_finish(const Cascade *cascade, Amplitudes (*amplitudes)[2]);

#endif
