/* One point of a sweep's result, as the result of a run of its own. */
#ifndef TURBID_RESULT_POINT_H
#define TURBID_RESULT_POINT_H

#include "result/result.h"

/* `point` has a scene of its own, and borrows the rest from a result that has its points and sums. Free it
 * with result_point_free, not result_free. */
bool result_point_make(const Result *result, uint64_t index, Result *point, TurbidError *error);
void result_point_free(Result *point);

#endif
