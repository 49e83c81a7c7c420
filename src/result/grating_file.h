/* What the file of a grating has in place of a scene and its tallies. */
#ifndef TURBID_RESULT_GRATING_FILE_H
#define TURBID_RESULT_GRATING_FILE_H

#include "h5/container.h"
#include "result/result.h"

/* The groups orders and totals. */
void efficiencies_write(Container *file, const Result *result);

#endif
