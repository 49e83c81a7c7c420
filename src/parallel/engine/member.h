/* One rank's side of the scheduling, as plain functions of messages and time: no threads, MPI or clock. */
#ifndef TURBID_PARALLEL_ENGINE_MEMBER_H
#define TURBID_PARALLEL_ENGINE_MEMBER_H

#include "parallel/engine/message.h"
#include "parallel/engine/schedule.h"

#include <stdatomic.h>

/* Folding cannot be undone, so only a batch that is the member's own is folded. */
typedef enum { TASK_IDLE, TASK_OWN, TASK_SPECULATIVE, TASK_CLAIMED, TASK_DROPPED } TaskState;

/* What one thread is running. */
typedef struct {
    TaskState state;
    Range items;
    Range rest; /* of a batch that was split; this thread runs it next */
    double start;
    double split_at; /* when it was asked to end early; 0 if it was not */
    bool has_run;
    bool was_fruitless; /* the last batch gave nothing, so this one is not split */
    bool is_offered;    /* the scheduler has heard that it is slow */
    atomic_bool cut;    /* tells the job to launch no more items */
} Task;

typedef struct {
    uint32_t rank;
    Schedule schedule;
    uint64_t chunk_size;
    Range lease, clone; /* not yet started */
    Task *tasks;
    uint32_t task_count;
    uint64_t folded;
    double last_report;
    bool has_asked, is_recalled;
    bool finished;   /* no task will start */
    bool is_stopped; /* that came early */
    bool has_left;   /* it has said goodbye */
    Outbox outbox;
} Member;

bool member_create(Member *member, uint32_t rank, Schedule schedule, uint32_t threads);
void member_free(Member *member);
void member_receive(Member *member, const Message *message);
/* Call it several times a second. */
void member_tick(Member *member, double now);
/* Has the batches that began before `older_than` end soon, so that their first parts can be saved. */
void member_split(Member *member, double older_than, double now);
/* Whether a save should wait a moment for such a part. */
bool member_is_splitting(const Member *member, double now);
/* Ends the run early, on all ranks. */
void member_stop(Member *member);

/* A thread calls these in turn. The first gives it a batch, or false if it must wait for a message. After the
 * second it waits while the task is TASK_CLAIMED, and then folds `items` if it is TASK_OWN. */
bool member_start(Member *member, Task *task, double now);
void member_ran(Member *member, Task *task, uint64_t end, double now);
void member_end(Member *member, Task *task);

#endif
