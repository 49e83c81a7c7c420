/* One point of a sweep's result, as the result of a run of its own. */
#ifndef TURBID_RESULT_POINT_H
#define TURBID_RESULT_POINT_H

#include "result/result.h"

/* It borrows from a result that has its points and sums, and must not be freed. */
Result result_point(const Result *result, uint64_t point);

#endif
