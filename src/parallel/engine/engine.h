/* Runs a job over ranks and threads, and survives the loss of ranks. It knows no optics and no file format.
 *
 *     item    a numbered unit of work, such as a photon
 *     batch   a range of items that one thread runs into integer counters of its own
 *     fold    add a finished batch to the accumulator's sums and sums of squares
 *     part    the items and counters of one point of a sweep
 *     pass    one attempt to run all the missing items; another follows if ranks were lost */
#ifndef TURBID_PARALLEL_ENGINE_ENGINE_H
#define TURBID_PARALLEL_ENGINE_ENGINE_H

#include "parallel/engine/accumulator.h"
#include "parallel/engine/job.h"
#include "parallel/mpi/communicator.h"
#include "sums/box.h"

/* How the engine has its progress saved. Any thread of a rank may call it, but never two at once. A save
 * reports its own failure, and the run goes on. */
typedef struct {
    void *context;
    double split_after; /* seconds after which a batch that holds up a save is split in two */
    /* When the next save is due, by clock_seconds. It changes only in a save. */
    double (*due)(const void *context);
    /* Saves this rank's accumulator, in place of what the rank saved earlier in this pass. */
    void (*save)(void *context, const Accumulator *accumulator, uint32_t pass);
    /* On rank 0: saves an accumulator that holds all the work so far, in place of all earlier saves. True if
     * it did. */
    bool (*save_all)(void *context, const Accumulator *accumulator);
    /* Collective, after a pass that lost ranks: adds to rank 0's accumulator the saved work that it lacks.
     * The other ranks' are empty, before and after. */
    bool (*salvage)(void *context, Communicator *comm, Accumulator *accumulator, TurbidError *error);
} Checkpointer;

typedef struct {
    Range items;
    const RangeSet *only;             /* on rank 0: just these of the items are run; NULL for all */
    uint32_t threads;                 /* on this rank */
    const Checkpointer *checkpointer; /* NULL on all ranks or on none */
    const atomic_bool *stop;          /* once it is set on any rank, the run ends early; may be NULL */
    double deadline;                  /* by clock_seconds, with the same effect; 0 for none */
    /* Each time that this count rises, the rank saves at once; may be NULL. */
    const atomic_uint *save_requests;
    /* Called ten times a second by the thread that called engine_run; may be NULL. Rank 0 gets the count of
     * items finished, and the others 0. To cancel the run, it sets `*stop`. */
    void (*on_progress)(void *observer, uint64_t items_done);
    void *observer;
    uint64_t *expected_items; /* where a run in stages keeps its forecast for the observer; may be NULL */
    const CounterGrid *grids; /* as for comm_reduce */
    size_t grid_count;
    /* For sums that fit only while most of them are zero: the run fails with this error once the process
     * holds more than so many bytes. NULL for no limit. */
    const TurbidError *shortage;
    uint64_t most_resident_bytes;
} EnginePlan;

/* The run's seconds as the average thread spent them. */
typedef struct {
    double transport, waiting, checkpoint, reduce;
} Timing;

typedef struct {
    bool is_whole; /* known on every rank; false after an early stop */
    Timing seconds;
} EngineReport;

/* The memory that engine_run needs on a rank, the sums included; `batched` counts the counters of all its
 * threads' batches. */
uint64_t engine_bytes(uint64_t counters, uint64_t squared, uint64_t batched);

/* Runs those of the plan's items that rank 0's accumulator lacks, and adds their sums and records to it.
 * Collective, and fails on every rank or on none.
 *
 * Each rank brings an accumulator of the same shape, for the counters of all the job's parts; only that of
 * rank 0 may hold anything. If every rank has all the counters, ranks work on their own: see leases.h. If the
 * sums are distributed, they run each batch together: see lockstep.h.
 *
 * The records of items that the accumulator held before, or that were salvaged, may be missing. The record
 * set's `items` are those whose records are complete. */
bool engine_run(Communicator *comm, const Job *job, const EnginePlan *plan, Accumulator *accumulator,
                EngineReport *report, TurbidError *error);

#endif
