/* The eigenmodes of a slice. With e = (Ex, Ey), h = (Hy, -Hx) and z in radians of a wave in vacuum, Maxwell's
 * equations are de/dz = i P h and dh/dz = i Q e. Putting e = W u and h = V v leaves, for each mode,
 * du/dz = i alpha v and dv/dz = i beta u. The mode's wave number is the root of alpha beta. */
#ifndef TURBID_RCWA_MODES_H
#define TURBID_RCWA_MODES_H

#include "rcwa/basis.h"
#include "rcwa/mode_table.h"

/* A view of one block of numbers. In a uniform slice the matrices are NULL, for the identity. */
typedef struct {
    Complex *alpha, *beta;
    /* Where this is 1, the mode and the next are conjugates. To keep W and V real, their two columns hold the
     * real and the imaginary part of the first. */
    Complex *starts_pair;
    Complex *w, *v, *w_inverse, *v_inverse;
} Modes;

/* The numbers in the block of n modes. */
size_t modes_numbers(size_t n, const Pattern *pattern);
Modes modes_view(size_t n, const Pattern *pattern, Complex *block);
/* The most numbers that finding the modes takes beside their block. */
double modes_scratch(double waves, double harmonics);
bool modes_get(const Basis *basis, const Pattern *pattern, ModeTable *table, Complex *block, bool *is_reused,
               TurbidError *error);

#endif
