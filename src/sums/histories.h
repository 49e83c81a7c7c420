/* Errors from the spread between histories, which depend on no batches. */
#ifndef TURBID_SUMS_HISTORIES_H
#define TURBID_SUMS_HISTORIES_H

#include "sums/sums.h"

/* Fewer effective histories than this say too little about their own spread. */
enum { LEAST_HISTORIES = 30 };

/* The scores of one counter, in counts. */
typedef struct {
    double sum, squares;
    double histories; /* all that could have scored */
} Moments;

/* The two counters of the squares lie `squares` and twice `squares` after `counter`. Separate sources each
 * have one of so many equal `shares` of the histories. */
Moments history_moments(const Sums *sums, uint64_t counter, uint64_t squares, uint64_t shares);

/* The count of equal scores that would give the same relative error (Kish): sum^2 / squares. */
double effective_histories(Moments moments);

/* The standard error of the sum, however few histories it rests on. */
double error_of_sum(Moments moments);

#endif
