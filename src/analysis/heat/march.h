/* Follows the temperature in time. */
#ifndef TURBID_ANALYSIS_HEAT_MARCH_H
#define TURBID_ANALYSIS_HEAT_MARCH_H

#include "analysis/heat/body.h"
#include "analysis/heat/schedule.h"

#define NO_CONVERGENCE "the heat equation did not converge; its thermal properties may differ too much"

/* Both are by the bins of one source, start as zeros, and may be NULL. */
typedef struct {
    double *peak;   /* the greatest rise */
    double *damage; /* Arrhenius' integral */
} Watched;

/* `field` holds each cell's power in W while the light is on, and then its rise in K at the end. */
bool march(Body *body, const Schedule *schedule, float *field, Watched watched, TurbidError *error);

#endif
