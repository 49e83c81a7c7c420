/* Solves a diffusion equation by finite volumes, on a box of cells that may differ in size. Each cell i obeys
 *
 *     sink_i u_i + sum over its neighbours j of conductance_ij (u_i - u_j) = source_i
 *
 * Its operations are correctly rounded and have a fixed order, so it gives the same bits on any machine. */
#ifndef TURBID_DIFFUSION_DIFFUSION_H
#define TURBID_DIFFUSION_DIFFUSION_H

#include <stdbool.h>
#include <stddef.h>

/* Its arrays have a number for each cell, with the last axis fastest. */
typedef struct {
    size_t cells[3], strides[3], count;
    double *conductances[3]; /* to the next cell along each axis; 0 in the last one */
    double *wraps[3];        /* in the last cell of a periodic axis: the conductance to the first */
    double *sinks;           /* positive */
    double *storage, *diagonal, *inverse_pivots, *residual, *correction, *direction, *product;
} Diffusion;

/* Its coefficients start as zeros. False when memory runs out. */
bool diffusion_create(Diffusion *diffusion, const size_t cells[3]);
void diffusion_free(Diffusion *diffusion);

/* Call it once the coefficients are set. `more_sinks` is added to the sinks, unless it is NULL. */
void diffusion_prepare(Diffusion *diffusion, const double *more_sinks);
/* For sources that are not negative; they may be the same array as `field`. Each cell is found to a few per
 * cent of its own value, down to DIFFUSION_RANGE times the greatest. */
void diffusion_solve(Diffusion *diffusion, const double *sources, double *field);
#define DIFFUSION_RANGE 1e-14

/* The greatest of values that are not negative. */
double field_peak(const double *values, size_t count);

#endif
