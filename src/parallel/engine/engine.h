/* Runs a job over ranks and threads, through their failures. It knows no optics and no file format. */
#ifndef TURBID_PARALLEL_ENGINE_ENGINE_H
#define TURBID_PARALLEL_ENGINE_ENGINE_H

#include "parallel/engine/accumulator.h"
#include "parallel/engine/job.h"
#include "parallel/mpi/communicator.h"
#include "sums/box.h"

/* Keeps accumulators safe from the loss of their ranks. One thread of a rank calls it at a time. */
typedef struct {
    void *context;
    double interval; /* seconds between saves, when the checkpointer was made */
    double patience; /* seconds after which a batch that holds up a save is split in two */
    /* When the next save is, by clock_seconds. It changes only in a save. */
    double (*due)(const void *context);
    /* Replaces what this rank saved earlier in this pass. It reports its own failures, and the run goes on.
     */
    void (*save)(void *context, const Accumulator *accumulator, uint32_t pass);
    /* On rank 0: puts an accumulator that holds all that was saved in its place. */
    void (*save_all)(void *context, const Accumulator *accumulator);
    /* On rank 0, after a pass that lost ranks: adds what was saved and shares no item with the accumulator.
     */
    bool (*salvage)(void *context, Accumulator *accumulator, TurbidError *error);
} Checkpointer;

typedef struct {
    Range items;
    uint32_t threads;                 /* on this rank */
    const Checkpointer *checkpointer; /* NULL on all ranks or on none */
    const atomic_bool *stop;          /* once set on any rank, the run saves and ends early; may be NULL */
    double deadline;                  /* by clock_seconds, with the same effect; 0 for none */
    const atomic_uint *alarms;        /* each one more has this rank save at once; may be NULL */
    /* Called on rank 0 several times a second with the count of items finished; may be NULL. */
    void (*on_progress)(void *observer, uint64_t items_done);
    void *observer;
    const CounterGrid *grids; /* as for comm_reduce */
    size_t grid_count;
    /* For an accumulator that fits only while little of it is lit: the run ends with that error past so many
     * bytes.
     */
    const TurbidError *shortage;
    uint64_t most_resident_bytes;
} EnginePlan;

bool plan_must_stop(const EnginePlan *plan, double now);
/* Whether there have been more alarms than `heard`, which catches up. */
bool plan_hears_alarm(const EnginePlan *plan, uint32_t *heard);
/* INFINITY without a checkpointer. */
double plan_next_save(const EnginePlan *plan);
bool plan_has_memory(const EnginePlan *plan, TurbidError *error);

/* The run's seconds as the average thread spent them. */
typedef struct {
    double transport, waiting, checkpoint, reduce;
} Timing;

typedef struct {
    bool is_whole; /* known on every rank; false after an early stop */
    Timing seconds;
} EngineReport;

/* The memory that engine_run needs on a rank, the accumulator included; `batched` counts the counters of all
 * its threads' batches. */
uint64_t engine_bytes(uint64_t counters, uint64_t squared, uint64_t batched);

/* Collective, and fails on every rank or on none. Each rank brings an accumulator for the counters of all the
 * job's parts, empty but for that of rank 0, which may hold some of the plan's items. All keep the same
 * squares. The others are run, in one pass over them unless ranks are lost, and added to it. Sums that are
 * spread over the ranks are scored by events: see lockstep.h. */
bool engine_run(Communicator *comm, const Job *job, const EnginePlan *plan, Accumulator *accumulator,
                EngineReport *report, TurbidError *error);

#endif
