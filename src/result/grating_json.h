/* What the run of a grating says of itself. */
#ifndef TURBID_RESULT_GRATING_JSON_H
#define TURBID_RESULT_GRATING_JSON_H

#include "result/result.h"

/* The members of an object that are the same for all points. */
void gratings_print_run(FILE *stream, const Summary *summary);
/* One line, for a result that has its sums. */
bool gratings_print_point(FILE *stream, const Result *result, uint64_t point, TurbidError *error);

#endif
