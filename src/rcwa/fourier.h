/* Multiplication by a pattern's permittivity, as matrices on the harmonics. */
#ifndef TURBID_RCWA_FOURIER_H
#define TURBID_RCWA_FOURIER_H

#include "rcwa/basis.h"

/* What moving a shape to `center`, in periods, does to one of its coefficients. */
Complex fourier_shift(double center, double order);
/* The table holds, in C order, the coefficients up to twice the highest harmonics. */
void fourier_convolution(const Harmonics *harmonics, const Complex *table, Complex *matrix);
/* Laurent's rule, for the permittivity or its reciprocal. */
void fourier_laurent(const Pattern *pattern, const Harmonics *harmonics, bool is_reciprocal, Complex *matrix,
                     Scratch scratch);
/* Li's rule for the field along an axis, where no patch is round: the inverse rule along that axis, and
 * Laurent's across it. False if a matrix is singular. */
bool fourier_li(const Pattern *pattern, const Harmonics *harmonics, size_t axis, Complex *matrix,
                Scratch scratch);

#endif
