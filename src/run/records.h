/* Gives a run its records of detected photons. The engine collects them with the sums, in a RecordSet. */
#ifndef TURBID_RUN_RECORDS_H
#define TURBID_RUN_RECORDS_H

#include "run/checkpoint.h"
#include "tally/records.h"

/* The empty set that the accumulator of every rank starts with. */
RecordSet records_wanted(const Scene *scene, uint64_t first_photon);

/* The back end's job, and the number of the first photon of each of its parts. */
typedef struct {
    Job job;
    uint64_t first_photon;
} PhotonJob;

/* A job that runs a transport job, which it borrows, and gives the engine the kernel's records. */
Job records_job(const PhotonJob *transport);

/* Collective, and fails on every rank or on none. Rank 0 brings an accumulator with all the run's photons,
 * and its result gets the records in order.
 *
 * Sums may have come without their records, as from a result that is extended. Such photons are run again
 * first, for their records alone. A stop meanwhile clears `is_whole`. The checkpoint may be NULL. */
bool records_finish(Communicator *comm, Result *result, const EnginePlan *plan, Checkpoint *checkpoint,
                    Accumulator *accumulator, bool *is_whole, TurbidError *error);

#endif
