#include "engine/engine.h"

#include "base/clock.h"
#include "engine/collect.h"
#include "engine/lockstep.h"
#include "engine/rank.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

uint64_t engine_bytes(uint64_t counters, uint64_t squared, uint64_t batched) {
    return counters * sizeof(CounterSum) + squared * sizeof(double) + batched * sizeof(uint64_t);
}

static bool open_scheduler(Rank *rank, TurbidError *error) {
    RangeSet missing;
    rank->held_before = rank->ledger->sums.items;
    const bool ok = ledger_missing(rank->ledger, rank->plan->items, &missing, error) &&
                    (scheduler_create(&rank->scheduler, rank->schedule, &missing, world_size(rank->world)) ||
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
    if (!rank->batches ||
        !member_create(&rank->member, world_rank(rank->world), rank->schedule, plan->threads))
        return fail(error, "out of memory");
    rank->member.appetite = rank->job->appetite;
    for (uint32_t i = 0; i < plan->threads; i++)
        if (!batch_create(&rank->batches[i], rank->job->counters, error)) return false;
    return world_rank(rank->world) != 0 || open_scheduler(rank, error);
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
    const bool is_at_risk = world_size(rank->world) > 1 || rank->alarms_heard || rank->failed;
    pthread_mutex_unlock(&rank->lock);
    if (rank->member.is_stopped && rank->plan->keeper && is_at_risk) rank_save(rank);
    pthread_join(messenger, NULL);
    if (rank->failed) *error = rank->error;
    return !rank->failed;
}

typedef enum { PASS_WHOLE, PASS_STOPPED, PASS_INCOMPLETE } Outcome;

static bool conclude_pass(const Rank *rank, Outcome *outcome, Timing *seconds, TurbidError *error) {
    const Keeper *keeper = rank->plan->keeper;
    const uint64_t items = range_size(rank->plan->items);
    const double start = clock_seconds();
    if (rank->ledger->sums.items < items && keeper && world_losses(rank->world) &&
        !keeper->salvage(keeper->context, rank->ledger, error))
        return false;
    seconds->checkpoint += clock_seconds() - start;
    if (rank->ledger->sums.items == items)
        *outcome = PASS_WHOLE;
    else
        *outcome = rank->member.is_stopped ? PASS_STOPPED : PASS_INCOMPLETE;
    return true;
}

static bool run_pass(Rank *rank, Outcome *outcome, Timing *seconds, TurbidError *error) {
    World *world = rank->world;
    const bool opened = world_agree(world, rank_open(rank, error), error);
    bool ok = opened && run_threads(rank, error);
    rank_close(rank);
    ok = ok && collect(world, rank->plan, rank->ledger, rank->effort, seconds, error);
    if (opened && !ok) world_abandon(world);
    ok = ok &&
         world_agree(world, world_rank(world) != 0 || conclude_pass(rank, outcome, seconds, error), error);
    return ok && world_broadcast(world, outcome, sizeof *outcome, error);
}

bool engine_run(World *world, const Job *job, const EnginePlan *plan, Ledger *ledger, EngineReport *report,
                TurbidError *error) {
    if (ledger->sums.remote) return lockstep_run(world, job, plan, ledger, report, error);
    const double start = clock_seconds();
    Timing seconds = {0};
    Outcome outcome = PASS_INCOMPLETE;
    for (uint32_t pass = 0; outcome == PASS_INCOMPLETE; pass++) {
        if (pass && world_rank(world) != 0) ledger_clear(ledger);
        Rank rank = {.world = world,
                     .job = job,
                     .plan = plan,
                     .schedule = {plan->items.first, job->part_items, job->grain, job->kin},
                     .pass = pass,
                     .ledger = ledger,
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
