/* The life of a checkpoint's folder. A run resumes from it, saves into it as checkpointer.h says, and then is
 * either suspended or finished. */
#ifndef TURBID_RUN_CHECKPOINT_H
#define TURBID_RUN_CHECKPOINT_H

#include "run/checkpointer.h"

/* Touches no file. Release it with checkpoint_close. */
Checkpoint checkpoint_of(CheckpointOptions options);
void checkpoint_close(Checkpoint *checkpoint);

/* Collective. Rank 0 locks the folder, and gets in its empty accumulator all that was saved. */
bool checkpoint_resume(Checkpoint *checkpoint, Communicator *comm, const RunMetadata *metadata,
                       Accumulator *accumulator, TurbidError *error);

/* The rest are for rank 0. */

/* After an early stop: saves all the work as one shard. Fails if nothing of this run could be saved. */
bool checkpoint_suspend(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error);
/* After a whole run. If the result was delivered to its output, a temporary folder is removed. Any other
 * folder keeps the whole run as one shard. */
void checkpoint_finish(Checkpoint *checkpoint, const Result *result, bool is_delivered);
/* For a run that options.result already holds: does what checkpoint_finish would have done, had that run not
 * died first. Leaves the folder of another run alone. */
void checkpoint_settle(Checkpoint *checkpoint, const Result *head);

#endif
