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
    bool extends; /* the plan was PLAN_EXTEND */
} RunOutput;

typedef enum {
    PLAN_RUN,    /* nothing is in the way */
    PLAN_EXTEND, /* the file holds the first of this run's photons, or too few records */
    PLAN_KEEP    /* the file holds this very run */
} OutputPlan;

/* Decides before the run, and refuses an output that could not be saved. With PLAN_KEEP, `held` gets the
 * file's result without its sums, to be released with result_free. With PLAN_EXTEND, the scene is made to
 * keep as many records as the file does. */
bool run_output_plan(const RunOutput *output, Scene *scene, uint64_t first_photon, OutputPlan *plan,
                     Result *held, TurbidError *error);

/* Follows run_output_plan. An output that meets the target is kept, and the scene then gets its count of
 * photons. A kept output's summary speaks of this target. */
bool target_plan(Target target, const char *path, Scene *scene, OutputPlan *plan, Result *held,
                 TurbidError *error);

/* As run_output_plan, but nothing is extended, and `held` has its sums. */
bool gratings_output_plan(const RunOutput *output, const GratingSweep *gratings, OutputPlan *plan,
                          Result *held, TurbidError *error);

/* After a refusal: sets `force` if the consent covers the file. True if that is worth another plan. */
bool output_may_overwrite(RunOutput *output, const Overwrites *overwrites);

/* For a file that is made from `inputs`: refuses one of those, and without `force` any that exists. */
bool new_output_check(const RunOutput *output, char *const *inputs, size_t input_count, TurbidError *error);

/* Without `force`, a file that has the name by now, but for the one to extend, is left alone: the result is
 * then saved under another name, and the call fails with a message that gives it. */
bool run_output_save(const RunOutput *output, const Result *result, TurbidError *error);
/* Its last step, for a file that has been written. */
bool run_output_finish(const RunOutput *output, OutputFile *file, bool replaces, TurbidError *error);

#endif
