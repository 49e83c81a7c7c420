/* Saves a run's progress: when a save is due, and how a shard comes to be safe on the disk. checkpoint.h has
 * the other half, which opens the folder and resumes from it. docs/checkpoints.md specifies both. */
#ifndef TURBID_RUN_CHECKPOINTER_H
#define TURBID_RUN_CHECKPOINTER_H

#include "parallel/engine/engine.h"
#include "run/gather.h"
#include "run/overwrites.h"

#include <sys/types.h>

typedef struct {
    const char *folder;
    bool is_temporary;            /* the folder is removed when the run is done, or if it holds nothing */
    double interval;              /* seconds between saves; 0 for the default */
    bool starts_afresh;           /* discard all shards but the unfinished ones of this very run */
    const char *result;           /* an earlier result that holds some of the run's photons; may be NULL */
    const char *output;           /* on rank 0: the shards are no more readable than this file; may be NULL */
    const Overwrites *overwrites; /* on rank 0: a list to keep in the folder; may be NULL */
    /* As in an EnginePlan; may be NULL. A request warns that the process is about to be killed, so every
     * later save is made by a forked copy: see detached.h. */
    const atomic_uint *save_requests;
    atomic_bool *holds_work; /* is set once there may be something to save; may be NULL */
    Warner warner;           /* is called on any rank and thread */
} CheckpointOptions;

typedef struct {
    CheckpointOptions options;
    RunMetadata metadata;
    Communicator *comm; /* NULL until it is resumed or settled; `server` then answers rank 0 */
    ShardServer server;
    uint64_t run; /* random; tells this run's shards from those of earlier ones */
    uint32_t rank;
    uint32_t pass;    /* of this rank's last save */
    bool is_open;     /* the folders were found to be this run's */
    mode_t mode;      /* of the shards, before the umask */
    int lock;         /* the folder's lock file, while rank 0 holds it; else -1 */
    double last_save; /* by clock_seconds */
    double gap;       /* seconds from then to the next save */
    bool is_failing;  /* the last save failed, and has been warned of */
} Checkpoint;

static inline bool checkpoint_has_resumed(const Checkpoint *checkpoint) { return checkpoint->gap > 0; }
static inline bool checkpoint_is_locked(const Checkpoint *checkpoint) { return checkpoint->lock >= 0; }

/* What the engine calls. */
Checkpointer checkpointer_of(Checkpoint *checkpoint);

/* Sets the time of the first save, for sums of so many counters. */
void checkpoint_start_clock(Checkpoint *checkpoint, uint64_t counters);
bool checkpoint_is_due(const Checkpoint *checkpoint);

/* Collective. Adds to rank 0's accumulator what ranks have saved during this run, and it lacks. The others'
 * are empty. */
bool checkpoint_gather(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error);

/* The rest are for rank 0, while the others wait in a collective call. A save that fails gives a warning, and
 * leaves the folder as it was. */

/* Saves an accumulator that holds all the work so far, and then removes the other shards of rank 0's folder.
 * Those of other folders stay, in case rank 0's host is lost. `summary` may be NULL, for that of an
 * unfinished run. */
bool checkpoint_save_all(Checkpoint *checkpoint, const Accumulator *accumulator, const Summary *summary);
/* Replaces the records beside the shard that checkpoint_save_all wrote. */
void checkpoint_save_records(Checkpoint *checkpoint, const RecordSet *records);
/* As survey_list, for this checkpoint. */
bool checkpoint_survey(Checkpoint *checkpoint, Survey *survey, TurbidError *error);

#endif
