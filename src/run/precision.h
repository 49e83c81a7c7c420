/* Runs that end once a watched number is precise enough. docs/precision.md has the rules. */
#ifndef TURBID_RUN_PRECISION_H
#define TURBID_RUN_PRECISION_H

#include "run/checkpoint.h"

/* Below this, rounding in the sums of squares would matter. */
#define TIGHTEST_PRECISION 1e-6

typedef struct {
    double precision;  /* a relative standard error; 0 for no target */
    const char *watch; /* NULL for `absorbed`, every detector and every region */
} Target;

/* Notes the target in a summary. Refuses one that does not suit the scene. */
bool target_set(Target target, const Scene *scene, Summary *summary, TurbidError *error);

/* As engine_run, for the target in the metadata's summary, but in stages. Each part of a sweep, or the one of
 * a scene, ends after the first stage in which it meets the target, or with its last photon. `checkpoint` may
 * be NULL. */
bool precision_run(Communicator *comm, const Job *job, const EnginePlan *plan, const RunMetadata *metadata,
                   Checkpoint *checkpoint, Accumulator *accumulator, EngineReport *report,
                   TurbidError *error);

#endif
