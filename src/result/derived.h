/* A result whose tallies are given as numbers, with no exact sums behind them. */
#ifndef TURBID_RESULT_DERIVED_H
#define TURBID_RESULT_DERIVED_H

#include "result/result.h"

typedef struct {
    double *mean, *error; /* in C order */
} TallyValues;

/* Owns all that it points to. Zeroed, it is empty. Its exact sums hold only the totals. */
typedef struct {
    Result result;
    TallyValues values[MAX_TALLIES]; /* by the scene's tallies */
} Derived;

/* For messages: what a result holds whose summary says that it is derived. */
const char *derived_name(const Result *result);

bool tally_values_create(TallyValues *values, const Tally *tally, TurbidError *error);
void tally_values_free(TallyValues *values);
void derived_free(Derived *derived);

/* Marks a scene's sums as lacking the squares of histories, so that their errors come from batches. */
bool scene_drop_squares(Scene *scene, TurbidError *error);
/* Gives `to`, whose scene has the same geometry, sums that hold only the balance and the tissues of `from`,
 * with their quanta and their squares. */
bool totals_carry_over(const Result *from, Result *to, TurbidError *error);

/* The same, with its ranges and its summary, which then says that it is derived. */
bool derived_carry_over(const Result *from, Result *to, TurbidError *error);

/* Like result_write. */
bool derived_write(const Derived *derived, const char *path, const char *name, TurbidError *error);

#endif
