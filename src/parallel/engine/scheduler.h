/* Rank 0's decisions on who runs what in one pass, as plain functions of messages: no threads, MPI or clock.
 */
#ifndef TURBID_PARALLEL_ENGINE_SCHEDULER_H
#define TURBID_PARALLEL_ENGINE_SCHEDULER_H

#include "parallel/engine/message.h"
#include "parallel/engine/schedule.h"

/* What the scheduler knows of one rank. */
typedef struct {
    uint64_t granted, folded; /* counts of items */
    bool may_hold_more;       /* it has had a lease since it was last revoked */
    bool has_left, is_silent;
    bool is_asking;      /* it was silent when its request came up */
    Outbox held;         /* for when it is back */
    uint64_t chunk_size; /* as in its Job, which its requests give as the end of their range */
} RankLoad;

enum { MOST_RUNNERS = 8 };

/* Speculative execution: several ranks run a slow batch, and the first to claim it folds it. */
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
    RankLoad *loads;
    uint32_t ranks, present;
    Speculation *speculations;
    size_t speculation_count, open_speculations;
    Outbox requests;  /* the requests not yet served, oldest first */
    Outbox to_revoke; /* one for each rank that may hold more */
    Outbox outbox;
    bool finished, out_of_memory;
} Scheduler;

bool scheduler_create(Scheduler *scheduler, Schedule schedule, const RangeSet *items, uint32_t ranks);
void scheduler_free(Scheduler *scheduler);
void scheduler_receive(Scheduler *scheduler, const Message *message);
/* The pass no longer waits for the rank. What it was granted stays its own, as it may come back or have saved
 * part of it; the rest is left for the next pass. */
void scheduler_lose(Scheduler *scheduler, uint32_t rank);
/* Undoes that, as does any message from the rank. */
void scheduler_regain(Scheduler *scheduler, uint32_t rank);
bool scheduler_failed(const Scheduler *scheduler);

#endif
