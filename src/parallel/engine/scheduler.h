/* Rank 0's decisions on who runs what in one pass, as plain functions of messages: no threads, MPI or clock.
 */
#ifndef TURBID_PARALLEL_ENGINE_SCHEDULER_H
#define TURBID_PARALLEL_ENGINE_SCHEDULER_H

#include "parallel/engine/message.h"
#include "parallel/engine/schedule.h"

typedef struct {
    uint64_t granted, folded; /* counts of items */
    bool may_hold_more;       /* it has had a lease since it was last recalled */
    bool is_absent;           /* it has left or is lost */
} Account;

enum { MOST_RUNNERS = 8 };

/* A batch that goes to the first of its runners to claim it. */
typedef struct {
    Range batch;
    uint32_t runners[MOST_RUNNERS], runner_count;
    bool is_open; /* it wants one more runner */
} Speculation;

typedef struct {
    Schedule schedule;
    RangeSet pool;  /* granted to nobody */
    uint64_t items; /* that this pass can still bring in */
    uint64_t pooled, folded;
    Account *accounts;
    uint32_t members, present;
    Speculation *speculations;
    size_t speculation_count, open_speculations;
    Outbox asking;    /* the requests not yet served, oldest first */
    Outbox to_recall; /* one for each member that may hold more */
    Outbox outbox;
    bool finished, out_of_memory;
} Scheduler;

bool scheduler_create(Scheduler *scheduler, Schedule schedule, const RangeSet *items, uint32_t members);
void scheduler_free(Scheduler *scheduler);
void scheduler_receive(Scheduler *scheduler, const Message *message);
/* All that the member was granted is left for the next pass, as it may have saved part of it. */
void scheduler_lose(Scheduler *scheduler, uint32_t member);
bool scheduler_failed(const Scheduler *scheduler);

#endif
