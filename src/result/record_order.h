/* Puts the records that a run has gathered into its result, in order. */
#ifndef TURBID_RESULT_RECORD_ORDER_H
#define TURBID_RESULT_RECORD_ORDER_H

#include "result/result.h"
#include "sums/record_set.h"
#include "tally/parts.h"

/* The set must have the first records of each part, as many as the sums count. Its items start at
 * `first_photon`. */
bool result_take_records(Result *result, const RecordSet *set, const Sums *sums, uint64_t first_photon,
                         TurbidError *error);

#endif
