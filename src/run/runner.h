/* What differs between the runs of different kinds of problem. run/run.c does the rest. */
#ifndef TURBID_RUN_RUNNER_H
#define TURBID_RUN_RUNNER_H

#include "run/options.h"

/* A run in progress, on one rank. */
typedef struct {
    Communicator *comm;
    RunOptions options;
    Result *result; /* holds the problem from the start, and gets the sums at the end */
    RunMetadata metadata;
    /* `prepare` sets these four, and the back end, scoring and threads in the metadata's summary. */
    EnginePlan plan;
    Job job;
    Accumulator accumulator;
    void *state;               /* the runner's own */
    Checkpointer checkpointer; /* what the plan points to, if the run has a checkpoint */
    EngineReport report;
} Run;

/* The functions are called in this order. The first three are collective, and fail on every rank or on none.
 */
typedef struct {
    /* Gives the results of the other ranks the problem of rank 0's. */
    bool (*broadcast)(Communicator *comm, Result *result, TurbidError *error);
    /* Refuses a run that cannot work or does not fit in memory, and makes its job and its empty sums. */
    bool (*prepare)(Run *run, TurbidError *error);
    /* Optional: more work, once the engine has run every item. It clears `report.is_whole` if it is stopped.
     */
    bool (*complete)(Run *run, TurbidError *error);
    /* Optional: on rank 0, when the result has its sums and its summary. */
    bool (*finish_result)(Run *run, TurbidError *error);
    /* Frees `state` and the job, also after a failure. */
    void (*release)(Run *run);
} Runner;

extern const Runner TRANSPORT_RUNNER, GRATING_RUNNER;

#endif
