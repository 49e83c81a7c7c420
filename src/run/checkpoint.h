/* The life of a checkpoint's folder. A run resumes from it, saves into it as checkpointer.h says, and then is
 * either suspended or finished. */
#ifndef TURBID_RUN_CHECKPOINT_H
#define TURBID_RUN_CHECKPOINT_H

#include "run/checkpointer.h"

/* Touches no file. Release it with checkpoint_close. */
Checkpoint checkpoint_of(CheckpointOptions options);
/* With several ranks, each calls this before closing, once rank 0 has done with the folders. It takes no more
 * orders, and removes the folder that it sees if that holds nothing of use. */
void checkpoint_leave(const Checkpoint *checkpoint, bool is_delivered);
void checkpoint_close(Checkpoint *checkpoint);

/* Collective. Rank 0 locks its folder, and gets in its empty accumulator all that was saved in the folder of
 * any rank. */
bool checkpoint_resume(Checkpoint *checkpoint, Communicator *comm, const RunMetadata *metadata,
                       Accumulator *accumulator, TurbidError *error);
/* Collective, in place of a run of `problem` that options.result already holds: does what checkpoint_finish
 * would have done, had that run not died first. Leaves the shards of another run alone. Only rank 0 brings
 * the problem and the result's header. */
bool checkpoint_settle(Checkpoint *checkpoint, Communicator *comm, Problem problem, const Result *head,
                       TurbidError *error);

/* The rest are for rank 0, while the others wait in a collective call. */

/* After an early stop and checkpoint_gather: saves all the work as one shard. Fails if nothing of this run
 * could be saved. */
bool checkpoint_suspend(Checkpoint *checkpoint, const Accumulator *accumulator, TurbidError *error);
/* After a whole run. If the result was delivered to its output, a temporary folder is removed, and so are the
 * shards in the folders of other hosts. Otherwise rank 0's folder keeps the whole run as one shard. */
void checkpoint_finish(Checkpoint *checkpoint, const Result *result, bool is_delivered);

#endif
