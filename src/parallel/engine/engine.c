#include "parallel/engine/engine.h"

#include "base/clock.h"
#include "parallel/engine/collect.h"
#include "parallel/engine/lockstep.h"
#include "parallel/engine/rank.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

uint64_t engine_bytes(uint64_t counters, uint64_t squared, uint64_t batched) {
    return counters * sizeof(CounterSum) + squared * sizeof(double) + batched * sizeof(uint64_t);
}

static bool open_scheduler(Rank *rank, TurbidError *error) {
    RangeSet missing;
    rank->held_before = rank->accumulator->sums.items;
    const bool ok = accumulator_missing(rank->accumulator, rank->plan->items, &missing, error) &&
                    (scheduler_create(&rank->scheduler, rank->schedule, &missing, comm_size(rank->comm)) ||
                     fail(error, "out of memory"));
    range_set_free(&missing);
    return ok;
}

static bool rank_open(Rank *rank, TurbidError *error) {
    const EnginePlan *plan = rank->plan;
    for (size_t i = 0; i < STRIPES; i++) pthread_mutex_init(&rank->stripes[i], NULL);
    rank->next_save = plan_next_save(plan);
    plan_hears_alarm(plan, &rank->alarms_heard);
    rank->batches = calloc(plan->threads, sizeof(Batch));
    if (!rank->batches || !member_create(&rank->member, comm_rank(rank->comm), rank->schedule, plan->threads))
        return fail(error, "out of memory");
    rank->member.chunk_size = rank->job->chunk_size;
    for (uint32_t i = 0; i < plan->threads; i++)
        if (!batch_create(&rank->batches[i], rank->job->counters, error)) return false;
    return comm_rank(rank->comm) != 0 || open_scheduler(rank, error);
}

static void rank_close(Rank *rank) {
    for (uint32_t i = 0; rank->batches && i < rank->plan->threads; i++) batch_free(&rank->batches[i]);
    free(rank->batches);
    scheduler_free(&rank->scheduler);
    member_free(&rank->member);
}

static void *messenger_thread(void *rank) {
    messenger_run(rank);
    return NULL;
}

static bool run_threads(Rank *rank, TurbidError *error) {
    pthread_t messenger;
    const int code = pthread_create(&messenger, NULL, messenger_thread, rank);
    if (code) return fail(error, "cannot start a thread: %s", strerror(code));
#pragma omp parallel num_threads(rank->plan->threads)
    worker_run(rank, (uint32_t)omp_get_thread_num());
    /* A launcher may kill the ranks long before they could be collected. */
    pthread_mutex_lock(&rank->lock);
    const bool is_at_risk = comm_size(rank->comm) > 1 || rank->alarms_heard || rank->failed;
    pthread_mutex_unlock(&rank->lock);
    if (rank->member.is_stopped && rank->plan->checkpointer && is_at_risk) rank_save(rank);
    pthread_join(messenger, NULL);
    if (rank->failed) *error = rank->error;
    return !rank->failed;
}

typedef enum { PASS_WHOLE, PASS_STOPPED, PASS_INCOMPLETE } Outcome;

static bool conclude_pass(const Rank *rank, Outcome *outcome, Timing *seconds, TurbidError *error) {
    const Checkpointer *checkpointer = rank->plan->checkpointer;
    const uint64_t items = range_size(rank->plan->items);
    const double start = clock_seconds();
    if (rank->accumulator->sums.items < items && checkpointer && comm_losses(rank->comm) &&
        !checkpointer->salvage(checkpointer->context, rank->accumulator, error))
        return false;
    seconds->checkpoint += clock_seconds() - start;
    if (rank->accumulator->sums.items == items)
        *outcome = PASS_WHOLE;
    else
        *outcome = rank->member.is_stopped ? PASS_STOPPED : PASS_INCOMPLETE;
    return true;
}

static bool run_pass(Rank *rank, Outcome *outcome, Timing *seconds, TurbidError *error) {
    Communicator *comm = rank->comm;
    const bool opened = comm_agree(comm, rank_open(rank, error), error);
    bool ok = opened && run_threads(rank, error);
    rank_close(rank);
    ok = ok && collect(comm, rank->plan, rank->accumulator, rank->effort, seconds, error);
    if (opened && !ok) comm_abandon(comm);
    ok = ok && comm_agree(comm, comm_rank(comm) != 0 || conclude_pass(rank, outcome, seconds, error), error);
    return ok && comm_broadcast(comm, outcome, sizeof *outcome, error);
}

bool engine_run(Communicator *comm, const Job *job, const EnginePlan *plan, Accumulator *accumulator,
                EngineReport *report, TurbidError *error) {
    if (accumulator->sums.remote) return lockstep_run(comm, job, plan, accumulator, report, error);
    const double start = clock_seconds();
    Timing seconds = {0};
    Outcome outcome = PASS_INCOMPLETE;
    for (uint32_t pass = 0; outcome == PASS_INCOMPLETE; pass++) {
        if (pass && comm_rank(comm) != 0) accumulator_clear(accumulator);
        Rank rank = {.comm = comm,
                     .job = job,
                     .plan = plan,
                     .schedule = {plan->items.first, job->part_items, job->batch_size, job->affinity},
                     .pass = pass,
                     .accumulator = accumulator,
                     .folding = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .for_workers = PTHREAD_COND_INITIALIZER,
                     .for_messenger = PTHREAD_COND_INITIALIZER,
                     .effort.threads = plan->threads};
        if (!run_pass(&rank, &outcome, &seconds, error)) return false;
    }
    seconds.waiting =
        fmax(0, clock_seconds() - start - seconds.transport - seconds.checkpoint - seconds.reduce);
    *report = (EngineReport){outcome == PASS_WHOLE, seconds};
    return true;
}
