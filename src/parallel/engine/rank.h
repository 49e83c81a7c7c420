/* What the threads of one rank share during a pass: the workers run batches, and the messenger talks. */
#ifndef TURBID_PARALLEL_ENGINE_RANK_H
#define TURBID_PARALLEL_ENGINE_RANK_H

#include "parallel/engine/collect.h"
#include "parallel/engine/member.h"
#include "parallel/engine/scheduler.h"

#include <pthread.h>

/* The sums are folded in this many parts, each under its own lock, so that threads seldom wait. */
enum { STRIPES = 64 };

typedef struct {
    Communicator *comm;
    const Job *job;
    const EnginePlan *plan;
    Schedule schedule;
    uint32_t pass;
    Batch *batches; /* one for each worker */

    /* The messenger's, on rank 0. */
    Scheduler scheduler;
    uint64_t held_before; /* items */
    uint32_t losses_seen;

    Accumulator *accumulator;
    pthread_rwlock_t folding; /* shared by those who fold; saving needs the accumulator between batches */
    pthread_mutex_t stripes[STRIPES];

    pthread_mutex_t lock; /* of what follows, and of the accumulator's items */
    pthread_cond_t for_workers, for_messenger;
    Member member;
    Effort effort;
    double next_save;
    uint32_t alarms_heard;
    uint64_t items_saved; /* under `folding` */
    bool failed;
    TurbidError error;
} Rank;

/* Returns once the member has finished. */
void worker_run(Rank *rank, uint32_t thread);
/* Returns once no more messages will come. */
void messenger_run(Rank *rank);

/* Both without the lock. */
void rank_save(Rank *rank);
void rank_fail(Rank *rank, const TurbidError *error);

#endif
