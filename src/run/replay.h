/* Records of detected photons come from running a finished run's first photons again. A photon's history
 * depends on its number alone, so the engine need not know of them. */
#ifndef TURBID_RUN_REPLAY_H
#define TURBID_RUN_REPLAY_H

#include "run/checkpoint.h"
#include "tally/records.h"

/* Collective, and fails on every rank or on none. Rank 0 brings the whole accumulator and gets the records,
 * which it frees also after a failure. The plan's stop or deadline leaves them incomplete, and clears
 * `is_whole`; the checkpoint, which may be NULL, then has those found.
 */
bool replay_records(Communicator *comm, const Scene *scene, const EnginePlan *plan, Checkpoint *checkpoint,
                    const Accumulator *accumulator, Records *records, bool *is_whole, TurbidError *error);

#endif
