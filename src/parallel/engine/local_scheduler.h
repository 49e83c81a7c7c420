/* Decides what each thread of one rank runs, as plain functions of messages and time: no threads, MPI or
 * clock. */
#ifndef TURBID_PARALLEL_ENGINE_LOCAL_SCHEDULER_H
#define TURBID_PARALLEL_ENGINE_LOCAL_SCHEDULER_H

#include "parallel/engine/message.h"
#include "parallel/engine/schedule.h"

#include <stdatomic.h>

/* Folding cannot be undone, so a batch is folded only once no other rank can fold it. */
typedef enum {
    TASK_IDLE,
    TASK_OWN,         /* it will be folded */
    TASK_SPECULATIVE, /* other ranks may be running it too */
    TASK_CLAIMED,     /* it was speculative and is finished; the scheduler's answer is due */
    TASK_DROPPED      /* it will be discarded */
} TaskState;

/* What one thread is running. */
typedef struct {
    TaskState state;
    Range items;
    Range rest; /* of a batch that was split; this thread runs it next */
    double start;
    double split_at; /* when it was asked to end early; 0 if it was not */
    bool has_run;
    bool split_failed; /* the last split finished no items, so this batch is not split again */
    bool is_reported;  /* the scheduler has heard that it is slow */
    atomic_bool cut;   /* tells the job to launch no more items */
} Task;

typedef struct {
    uint32_t rank;
    Schedule schedule;
    uint64_t chunk_size;
    Range lease, backup; /* not yet started; `backup` is a copy of another rank's slow batch */
    Task *tasks;
    uint32_t task_count;
    uint64_t folded;
    double last_report;
    bool has_asked, is_revoked;
    bool finished;   /* no task will start */
    bool is_stopped; /* it finished early */
    bool has_left;   /* it has said goodbye */
    Outbox outbox;
} LocalScheduler;

bool local_create(LocalScheduler *local, uint32_t rank, Schedule schedule, uint32_t threads);
void local_free(LocalScheduler *local);
void local_receive(LocalScheduler *local, const Message *message);
/* Call it several times a second. */
void local_tick(LocalScheduler *local, double now);
/* Has the batches that began before `older_than` end soon, so that their first parts can be saved. */
void local_split(LocalScheduler *local, double older_than, double now);
/* Whether a save should wait a moment for such a part. */
bool local_is_splitting(const LocalScheduler *local, double now);
/* Ends the run early, on all ranks. */
void local_stop(LocalScheduler *local);

/* A thread calls these three in turn. The first gives it a batch, or false if it must wait for a message.
 * After the second it waits while the task is TASK_CLAIMED, and then folds `items` if it is TASK_OWN. */
bool local_start(LocalScheduler *local, Task *task, double now);
void local_ran(LocalScheduler *local, Task *task, uint64_t end, double now);
void local_end(LocalScheduler *local, Task *task);

#endif
