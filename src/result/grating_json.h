/* The summary of a run on gratings, as JSON. The caller frees each line, which has no newline. */
#ifndef TURBID_RESULT_GRATING_JSON_H
#define TURBID_RESULT_GRATING_JSON_H

#include "result/result.h"

/* The run as a whole. NULL when memory runs out. */
char *gratings_summary_json(const Summary *summary);
/* One point of a result that has its sums. NULL on failure. */
char *gratings_point_json(const Result *result, uint64_t point, TurbidError *error);

#endif
