/* The orders below which solutions can agree with each other and yet be wrong. */
#ifndef TURBID_RCWA_RESOLUTION_H
#define TURBID_RCWA_RESOLUTION_H

#include "rcwa/grating.h"

typedef struct {
    double orders;     /* not a whole number */
    const char *cause; /* completes "to resolve ..." */
} Resolution;

Resolution grating_resolution(const Grating *grating);

#endif
