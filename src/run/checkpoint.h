/* Keeps a run's progress in a folder of pieces, as docs/checkpoints.md specifies. */
#ifndef TURBID_RUN_CHECKPOINT_H
#define TURBID_RUN_CHECKPOINT_H

#include "engine/engine.h"
#include "run/consent.h"
#include "run/gather.h"

#include <sys/types.h>

typedef struct {
    const char *folder;
    bool is_temporary;         /* removed when the run is done, or if it holds nothing */
    double interval;           /* seconds; 0 for the default */
    bool starts_afresh;        /* but for this very run's unfinished pieces */
    const char *output;        /* on rank 0: the pieces are no more readable than this file; may be NULL */
    const Consent *consent;    /* on rank 0: is kept in the folder; may be NULL */
    const atomic_uint *alarms; /* as in an EnginePlan */
    atomic_bool *holds_work;   /* is set once there may be something to save; may be NULL */
    const char *result;        /* holds some of the run's photons; may be NULL */
    Warn warn;                 /* called on any rank and thread; may be NULL */
} CheckpointOptions;

typedef struct {
    CheckpointOptions options;
    Stamp stamp;
    uint64_t run; /* tells this run's pieces from those of earlier ones */
    uint32_t rank;
    mode_t mode;           /* of the pieces, before the umask */
    double gap, last_save; /* seconds to the next save, from that reading of clock_seconds */
    int lock;              /* held by rank 0 while the folder is in use, else -1 */
    bool is_failing;       /* the last save failed, and has been warned of */
} Checkpoint;

/* Touches no file. Release it with checkpoint_close. */
Checkpoint checkpoint_of(CheckpointOptions options);
void checkpoint_close(Checkpoint *checkpoint);

/* Collective. Rank 0 locks the folder, and gets in its empty ledger all that was saved. */
bool checkpoint_resume(Checkpoint *checkpoint, World *world, const Stamp *stamp, Ledger *ledger,
                       TurbidError *error);
Keeper checkpoint_keeper(Checkpoint *checkpoint);

/* The rest are for rank 0. After an early stop: fails if nothing of this run could be saved. */
bool checkpoint_suspend(Checkpoint *checkpoint, Ledger *ledger, TurbidError *error);
/* While records are collected, which are all those of the photons before `next`. With `with_sums`, it saves
 * the whole ledger too. */
void checkpoint_save_records(Checkpoint *checkpoint, const Ledger *ledger, bool with_sums,
                             const Records *records, uint64_t next);
/* After a whole run, whose result may or may not have reached its output. */
void checkpoint_finish(Checkpoint *checkpoint, const Result *result, bool is_delivered);
/* For a run that options.result already holds, and that may have died before checkpoint_finish. Leaves a
 * folder that is another run's alone. */
void checkpoint_settle(Checkpoint *checkpoint, const Result *head);

#endif
