/* The memory that a run needs, and whether it has that much. */
#ifndef TURBID_RUN_BUDGET_H
#define TURBID_RUN_BUDGET_H

#include "run/options.h"

/* How many of the first counters keep sums of squares, and so get standard errors. */
uint64_t squared_counters(const Scene *scene, const RunOptions *options);

/* Those among them that keep none, in a sweep. */
SquareGaps square_gaps(const Scene *scene, const RunOptions *options);

/* The most that each rank holds, if light reaches every bin. */
uint64_t run_peak_bytes(const Communicator *comm, const Scene *scene, const RunOptions *options);

typedef struct {
    bool is_short;        /* the tallies fit only if light reaches little of them */
    TurbidError shortage; /* says so, and how many ranks would hold them */
    uint64_t most_resident_bytes;
} Budget;

/* Refuses a run that cannot fit however few bins light reaches. */
bool budget_plan(const Communicator *comm, const Scene *scene, const RunOptions *options, Budget *budget,
                 TurbidError *error);

#endif
