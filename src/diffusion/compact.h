/* The equation of diffusion.h in single precision, for large grids: it takes 32 bytes a cell. Flows are
 * computed from differences, so that a sink far weaker than the conductances is not rounded away. */
#ifndef TURBID_DIFFUSION_COMPACT_H
#define TURBID_DIFFUSION_COMPACT_H

#include <stdbool.h>
#include <stddef.h>

/* Joins two cells through a periodic wall. */
typedef struct {
    size_t cells[2];
    float conductance;
} Wrap;

/* Its arrays have a number for each cell, with the last axis fastest. */
typedef struct {
    size_t cells[3], strides[3], count;
    float *conductances[3]; /* to the next cell along each axis; 0 in the last one */
    float *sinks;           /* not negative, and positive somewhere in each connected part */
    Wrap *wraps;            /* from malloc */
    size_t wrap_count;
    const float *more_sinks;
    float more_factor;
    /* Until compact_prepare, the caller may keep what it likes in the cells of these four. */
    float *inverse_pivots, *residual, *correction, *direction;
    float *storage, *diagonal, *product; /* the last two share the room of others */
    double residual_wanted;
} CompactDiffusion;

/* Its coefficients start as zeros. False when memory runs out. */
bool compact_create(CompactDiffusion *system, const size_t cells[3]);
void compact_free(CompactDiffusion *system);

/* Call it once the coefficients are set. `factor` times `more_sinks` is added to the sinks, unless that is
 * NULL. */
void compact_prepare(CompactDiffusion *system, const float *more_sinks, double factor);
/* `field` holds the sources, and then the exact solution for sources that differ from those by at most
 * `tolerance` of their sum. False if that is not reached. */
bool compact_solve(CompactDiffusion *system, float *field, double tolerance);

#endif
