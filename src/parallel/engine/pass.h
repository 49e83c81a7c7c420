/* One pass over the items that a run lacks, and what its two executors share. A run needs a second pass only
 * if it loses ranks. */
#ifndef TURBID_PARALLEL_ENGINE_PASS_H
#define TURBID_PARALLEL_ENGINE_PASS_H

#include "parallel/engine/engine.h"
#include "parallel/engine/schedule.h"

#include <pthread.h>

/* What one worker thread fills, until it is folded into the accumulator or discarded. */
typedef struct {
    Batch batch;
    struct SparseBatch *sparse; /* NULL until a batch suits it */
    RecordSet records;
} Worker;

typedef struct {
    Communicator *comm;
    const Job *job;
    const EnginePlan *plan;
    Accumulator *accumulator;
    Timing *seconds; /* of the whole run */
    Schedule schedule;
    uint32_t number;
    RangeSet missing;      /* on rank 0: the items to run */
    uint64_t items_to_run; /* their count as the pass begins */
    Worker *workers;
    void *state; /* the executor's own */

    /* The calling thread sets these, for the executor to act on. The executor clears `must_save`. */
    atomic_bool must_stop, must_save;
    atomic_bool was_asked_to_save;
    /* The executor sets these. */
    _Atomic uint64_t items_done; /* on rank 0, with those of earlier passes and runs */
    bool was_stopped;
    bool is_isolated; /* this rank failed, and cannot tell the others */

    pthread_mutex_t records_lock; /* of the accumulator's records */
    atomic_bool has_failed;
    TurbidError failure; /* the first; read it only once the workers have ended */
} Pass;

/* A way to share a pass among ranks and threads. engine.c calls these in order. */
typedef struct {
    bool (*open)(Pass *pass, TurbidError *error);
    /* Runs the batches, on a thread of its own that leads the OpenMP team. */
    void (*work)(Pass *pass);
    /* Meanwhile the calling thread calls this again and again, until it returns false. It takes up to about
     * POLL_SECONDS. */
    bool (*poll)(Pass *pass);
    /* Collective: brings the ranks' work into rank 0's accumulator. It fails on every rank or on none. */
    bool (*collect)(Pass *pass, TurbidError *error);
    /* Also after `open` has failed. */
    void (*close)(Pass *pass);
} Executor;

#define POLL_SECONDS 0.01

/* Ends the pass early, and with this error on all ranks. Any thread may call it. */
void pass_fail(Pass *pass, const TurbidError *error);
/* INFINITY without a checkpointer. */
double pass_next_save(const Pass *pass);
/* The part of the job that the item belongs to. */
uint64_t pass_part(const Pass *pass, uint64_t item);

/* As Job.run, into the worker's batch. It asks for records only if they may be among the first. */
uint64_t pass_run_items(Pass *pass, Worker *worker, Range items, const atomic_bool *cut);
/* Moves the worker's records into the accumulator. */
void pass_fold_records(Pass *pass, Worker *worker);

#endif
