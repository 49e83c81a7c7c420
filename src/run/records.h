/* Gives a run its records of detected photons. The engine collects them with the sums, in a RecordSet. */
#ifndef TURBID_RUN_RECORDS_H
#define TURBID_RUN_RECORDS_H

#include "run/checkpoint.h"
#include "tally/records.h"

/* The empty set that the accumulator of every rank starts with. */
RecordSet records_wanted(const Scene *scene);
/* A job that runs a transport job, which it borrows, and gives the engine the kernel's records. */
Job records_job(const Job *transport);

/* Collective, and fails on every rank or on none. Rank 0 brings an accumulator with all the plan's photons,
 * and gets the records in order; it frees them also after a failure.
 *
 * Sums may have come without their records, as from a result that is extended. Such photons are run again
 * first, for their records alone. A stop meanwhile clears `is_whole`. The checkpoint may be NULL. */
bool records_finish(Communicator *comm, const Scene *scene, const EnginePlan *plan, Checkpoint *checkpoint,
                    Accumulator *accumulator, Records *records, bool *is_whole, TurbidError *error);

#endif
