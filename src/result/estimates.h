/* The arrays of means and standard errors that users read. */
#ifndef TURBID_RESULT_ESTIMATES_H
#define TURBID_RESULT_ESTIMATES_H

#include "h5/container.h"
#include "result/result.h"

/* The groups balance, tissues, regions, detectors and tallies. */
void estimates_write(Container *file, const Result *result);
/* The first alone, for a scene without a sweep. */
void balance_write(Container *file, const Result *result);

#endif
