/* Runs a problem of any kind to its result. Nothing in this folder prints. */
#ifndef TURBID_RUN_RUN_H
#define TURBID_RUN_RUN_H

#include "run/options.h"

/* Collective, and fails on every rank or on none. Only rank 0's problem is looked at. What cannot run, or
 * does not fit in memory, is refused before any item runs.
 *
 * Every rank gets a result with its own copy of the problem, to release with result_free; that of rank 0 has
 * the sums. After an early stop it is unfinished, and has been saved in the checkpoint if there is one. The
 * checkpoint borrows the result's problem, so the result must stay in place until checkpoint_finish.
 *
 * With event scoring the sums stay spread over the ranks: rank 0 reads them while the others wait in
 * comm_agree, and all free their results after that. */
bool run_problem(Communicator *comm, Problem problem, const RunOptions *options, Result *result,
                 TurbidError *error);

/* Collective. Gives every rank's empty result a copy of rank 0's problem. Free it also after a failure. */
bool run_broadcast_problem(Communicator *comm, Problem problem, Result *result, TurbidError *error);

/* Collective, after run_problem: moves spread sums to rank 0, whose result then needs no other rank. */
bool run_collect_sums(Communicator *comm, Result *result, TurbidError *error);

#endif
