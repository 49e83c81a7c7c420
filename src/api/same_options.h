/* Rank 0's input is the one that runs, so a rank that was given another would be ignored in silence. */
#ifndef TURBID_API_SAME_OPTIONS_H
#define TURBID_API_SAME_OPTIONS_H

#include "api/options.h"
#include "parallel/mpi/communicator.h"

/* Collective, but only the ranks that differ from rank 0 fail. It compares the options of the `edits` and of
 * a Request, and the input file where a rank can see it. A rank that names no input may leave options out. */
bool check_same_options(Communicator *comm, Options given, Options edits, TurbidError *error);

#endif
