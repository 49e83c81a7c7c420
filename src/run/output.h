/* The rules about a run's output file, which keep any existing file from being lost. */
#ifndef TURBID_RUN_OUTPUT_H
#define TURBID_RUN_OUTPUT_H

#include "base/output_file.h"
#include "result/result.h"
#include "run/overwrites.h"
#include "run/precision.h"

typedef struct {
    const char *path;
    const char *input; /* never replaced; may be NULL */
    bool force;
    bool extends;       /* the plan was PLAN_EXTEND */
    Communicator *comm; /* whose other ranks help to write: see run/packers.h; may be NULL */
} RunOutput;

typedef enum {
    PLAN_RUN,    /* nothing is in the way */
    PLAN_EXTEND, /* the file holds some of this run's items, too few records, or other thermal keys */
    PLAN_KEEP    /* the file holds this very run */
} OutputPlan;

/* Decides before the run, and refuses an output that could not be saved. Unless the plan is PLAN_RUN, `held`
 * gets the header of the file's result. Release it with result_free, also after a failure. */
bool run_output_plan(const RunOutput *output, Problem problem, uint64_t first_photon, OutputPlan *plan,
                     Result *held, TurbidError *error);
/* Follows run_output_plan for a scene. One that extends a file is made to keep as many records as the file
 * does. An output that meets the target is kept: the scene then gets its count of photons, and its summary
 * speaks of this target. */
bool output_plan_counts(Target target, Scene *scene, OutputPlan *plan, Result *held, TurbidError *error);

/* After a refusal: sets `force` if an earlier `force` covered the file. True if that is worth another plan.
 */
bool output_may_overwrite(RunOutput *output, const Overwrites *overwrites);

/* Refuses NULL, for an option that is missing. */
bool output_is_named(const char *path, TurbidError *error);
/* For a file that is made from `inputs`: refuses one of those, and without `force` any that exists. */
bool new_output_check(const RunOutput *output, const char *const *inputs, size_t input_count,
                      TurbidError *error);

/* Without `force`, a file that has the name by now, but for the one to extend, is left alone: the result is
 * then saved under another name, and the call fails with a message that gives it. */
bool run_output_save(const RunOutput *output, const Result *result, TurbidError *error);
/* Its last step, for a file that has been written. */
bool run_output_finish(const RunOutput *output, OutputFile *file, bool replaces, TurbidError *error);

#endif
