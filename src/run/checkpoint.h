/* Keeps a run's progress in a folder of shards, as docs/checkpoints.md specifies. */
#ifndef TURBID_RUN_CHECKPOINT_H
#define TURBID_RUN_CHECKPOINT_H

#include "parallel/engine/engine.h"
#include "run/gather.h"
#include "run/overwrites.h"

#include <sys/types.h>

typedef struct {
    const char *folder;
    bool is_temporary;            /* removed when the run is done, or if it holds nothing */
    double interval;              /* seconds; 0 for the default */
    bool starts_afresh;           /* but for this very run's unfinished shards */
    const char *output;           /* on rank 0: the shards are no more readable than this file; may be NULL */
    const Overwrites *overwrites; /* on rank 0: is kept in the folder; may be NULL */
    const atomic_uint *alarms;    /* as in an EnginePlan */
    atomic_bool *holds_work;      /* is set once there may be something to save; may be NULL */
    const char *result;           /* holds some of the run's photons; may be NULL */
    Warn warn;                    /* called on any rank and thread; may be NULL */
} CheckpointOptions;

typedef struct {
    CheckpointOptions options;
    RunMetadata metadata;
    uint64_t run; /* tells this run's shards from those of earlier ones */
    uint32_t rank;
    mode_t mode;           /* of the shards, before the umask */
    double gap, last_save; /* seconds to the next save, from that reading of clock_seconds */
    int lock;              /* held by rank 0 while the folder is in use, else -1 */
    bool is_failing;       /* the last save failed, and has been warned of */
} Checkpoint;

/* Touches no file. Release it with checkpoint_close. */
Checkpoint checkpoint_of(CheckpointOptions options);
void checkpoint_close(Checkpoint *checkpoint);

/* Collective. Rank 0 locks the folder, and gets in its empty accumulator all that was saved. */
bool checkpoint_resume(Checkpoint *checkpoint, Communicator *comm, const RunMetadata *metadata,
                       Accumulator *accumulator, TurbidError *error);
Checkpointer checkpointer_of(Checkpoint *checkpoint);

/* The rest are for rank 0. After an early stop: fails if nothing of this run could be saved. */
bool checkpoint_suspend(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error);
bool checkpoint_is_due(const Checkpoint *checkpoint);
void checkpoint_save_all(Checkpoint *checkpoint, const Accumulator *accumulator);
void checkpoint_save_records(Checkpoint *checkpoint, const RecordSet *records);
/* After a whole run, whose result may or may not have reached its output. */
void checkpoint_finish(Checkpoint *checkpoint, const Result *result, bool is_delivered);
/* For a run that options.result already holds, and that may have died before checkpoint_finish. Leaves a
 * folder that is another run's alone. */
void checkpoint_settle(Checkpoint *checkpoint, const Result *head);

#endif
