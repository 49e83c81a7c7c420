/* Pennes' equation for the rise T above the body's temperature, by finite volumes and in SI units:
 *
 *     c dT/dt = div(k grad T) - perfusion c T + absorbed power per volume */
#ifndef TURBID_ANALYSIS_HEAT_BODY_H
#define TURBID_ANALYSIS_HEAT_BODY_H

#include "analysis/heat/grid.h"
#include "diffusion/compact.h"

/* Sinks that no tissue has. They flag a cell that is outside, or one that has no steady state because nothing
 * cools it, and keep the equation solvable. */
#define EMPTY_SINK 0x1p40F
#define UNCOOLED_SINK 0x1p39F

typedef struct {
    HeatGrid grid;
    CompactDiffusion system; /* in W/K */
    float *capacities;       /* in J/K; NULL for the steady state */
    uint32_t *media;         /* likewise: the index of the medium that fills most of each cell */
} Body;

/* `duration` is in s, and INFINITY for the steady state. Free it also after a failure. */
bool body_create(Body *body, const Space *space, double metre, double duration, TurbidError *error);
void body_free(Body *body);

#endif
