/* One run of an input, and what is to become of its outputs. Only rank 0 plans it. */
#ifndef TURBID_API_TASK_H
#define TURBID_API_TASK_H

#include "api/restart.h"
#include "api/session.h"
#include "run/output.h"

/* It points into itself, and must not be moved. The other ranks get its `plan` and its checkpoint's path. */
typedef struct {
    OutputPlan plan;
    RunPaths paths;
    Problem problem;
    Scene scene; /* borrows from the input's; the plan may change its counts of photons and records */
    const char *mco_name; /* as the input gives it; NULL if no .mco is to be written */
    RunOutput output, mco;
    bool has_whole_mco;
} Task;

/* Refuses outputs that could not be saved. With PLAN_KEEP, `held` gets the header of the result that is
 * there; release it also after a failure. */
bool task_plan(const Session *session, const Restart *restart, size_t index, Task *task, Result *held,
               TurbidError *error);

#endif
