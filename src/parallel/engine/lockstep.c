#include "parallel/engine/lockstep.h"

#include "base/clock.h"
#include "parallel/engine/lookout.h"
#include "parallel/engine/schedule.h"
#include "parallel/mpi/distributed.h"
#include "parallel/mpi/exchange.h"
#include "sums/distribution.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

/* A batch runs in slices of about this long, after each of which the ranks hear of a stop. */
static const double SLICE_SECONDS = 0.2;
/* A cut spoils the whole batch, so it waits for a slice that ends by itself. */
static const double CUT_DELAY = 0.4;
enum { FIRST_SLICE_PER_RANK = 256, PREFETCH_AHEAD = 16 };

/* What a rank tells the others in each round. */
enum {
    IS_BUSY = 1,
    IS_SLOW = 2,
    MUST_STOP = 4,
    MUST_SAVE = 8,
    MUST_SPLIT = 16,
    IS_CUT = 32,
    HAS_FAILED = 64
};

typedef struct {
    Communicator *comm;
    const Job *job;
    const EnginePlan *plan;
    Accumulator *accumulator;
    Events *events; /* one for each thread */
    Batch *batches; /* the same */
    uint64_t slice; /* items */
    double next_save, batch_start;
    uint32_t alarms_heard;
    Lookout lookout;
    Timing seconds;
    TurbidError failure;

    pthread_mutex_t lock; /* of what follows, and of MPI */
    Exchange exchange;
    Batch owned;
} Team;

uint64_t lockstep_bytes(uint64_t counters, uint64_t squared, uint32_t ranks, uint32_t threads) {
    const uint64_t each = counters_each(counters, ranks);
    return engine_bytes(each, counters_each(squared, ranks), each) + exchange_bytes(ranks) +
           threads * sizeof(Events);
}

static uint32_t exchange_and_add(Team *team, uint32_t flags) {
    const double start = clock_seconds();
    flags = exchange_round(&team->exchange, flags);
    const Event *event = team->exchange.arrived, *end = event + team->exchange.arrived_count;
    for (; event < end; event++) {
        if (end - event > PREFETCH_AHEAD)
            __builtin_prefetch(&team->owned.counts[event[PREFETCH_AHEAD].counter & ~EVENT_CARRY], 1);
        if (event->counter & EVENT_CARRY)
            batch_add(&team->owned, event->counter - EVENT_CARRY, event->amount * ((Int128)1 << 63));
        else
            batch_add_small(&team->owned, event->counter, event->amount);
    }
    team->seconds.reduce += clock_seconds() - start;
    return flags;
}

static void send(void *sender, const Event *events, uint32_t count) {
    Team *team = sender;
    pthread_mutex_lock(&team->lock);
    for (const Event *event = events; event < events + count; event++) {
        const Place place = place_of(event->counter & ~EVENT_CARRY, team->exchange.ranks);
        if (exchange_put(&team->exchange, place.rank,
                         (Event){place.counter | (event->counter & EVENT_CARRY), event->amount}))
            exchange_and_add(team, IS_BUSY);
    }
    pthread_mutex_unlock(&team->lock);
}

/* Takes part in the rounds of other ranks until all have come here, and returns the flags of all. */
static uint32_t meet(Team *team, uint32_t flags) {
    uint32_t heard = IS_BUSY;
    while (heard & IS_BUSY) heard = exchange_and_add(team, flags);
    return heard;
}

static uint32_t own_flags(Team *team, double start) {
    const EnginePlan *plan = team->plan;
    const double now = clock_seconds();
    for (uint32_t i = 0; i < plan->threads; i++)
        if (team->batches[i].failure.status != TURBID_OK) team->failure = team->batches[i].failure;
    const bool has_failed = team->failure.status != TURBID_OK || !plan_has_memory(plan, &team->failure);
    const bool is_due = now > team->next_save, is_alarmed = plan_hears_alarm(plan, &team->alarms_heard);
    const bool splits = is_alarmed || (is_due && now > team->batch_start + plan->checkpointer->patience);
    return (now > start + SLICE_SECONDS / 2 ? IS_SLOW : 0U) | (plan_must_stop(plan, now) ? MUST_STOP : 0U) |
           (is_due ? MUST_SAVE : 0U) | (splits ? MUST_SAVE | MUST_SPLIT : 0U) |
           (has_failed ? HAS_FAILED : 0U);
}

static uint32_t run_slice(Team *team, Range slice) {
    const double start = clock_seconds();
    const Range own = portion(slice, comm_rank(team->comm), comm_size(team->comm));
    const uint32_t threads = team->plan->threads;
    const Job *job = team->job;
    atomic_bool is_cut = false;
#pragma omp parallel for num_threads(threads)
    for (uint32_t i = 0; i < threads; i++) {
        const Range items = portion(own, i, threads);
        if (range_size(items) &&
            job->run(job->context, items, &team->batches[i], &team->lookout.cut) < items.end)
            is_cut = true;
    }
    return meet(team, own_flags(team, start) | (is_cut ? IS_CUT | MUST_STOP : 0U));
}

static void fold(Team *team, uint64_t items) {
    const uint32_t threads = team->plan->threads;
#pragma omp parallel for num_threads(threads)
    for (uint32_t i = 0; i < threads; i++) events_flush(&team->events[i]);
    meet(team, 0);
#pragma omp parallel for num_threads(threads)
    for (uint32_t i = 0; i < threads; i++)
        sums_fold(distributed_share(&team->accumulator->sums), &team->owned, items, i, threads);
}

/* It ends early for a stop, or for a save that it holds up. Returns the flags of its last slice. */
static uint32_t run_batch(Team *team, Range batch) {
    const EnginePlan *plan = team->plan;
    const uint32_t endings = HAS_FAILED | MUST_STOP | MUST_SPLIT;
    team->batch_start = clock_seconds();
    const bool is_root = comm_rank(team->comm) == 0;
    Range done = {batch.first, batch.first};
    uint32_t flags = 0;
    while (done.end < batch.end && !(flags & endings)) {
        const Range slice = {done.end,
                             batch.end - done.end < team->slice ? batch.end : done.end + team->slice};
        flags = run_slice(team, slice);
        if (!(flags & IS_SLOW) && range_size(slice) == team->slice) team->slice *= 2;
        done.end = slice.end;
        if (is_root && plan->on_progress)
            plan->on_progress(plan->observer, team->accumulator->sums.items + range_size(done));
    }
    if (flags & (HAS_FAILED | IS_CUT)) return flags;
    fold(team, range_size(done));
    if (is_root) accumulator_enter(team->accumulator, &done, 1, 1, &team->failure);
    return flags;
}

static void save(Team *team) {
    const Checkpointer *checkpointer = team->plan->checkpointer;
    const double start = clock_seconds();
    distributed_publish(&team->accumulator->sums);
    if (comm_rank(team->comm) != 0) return;
    checkpointer->save_all(checkpointer->context, team->accumulator);
    team->next_save = plan_next_save(team->plan);
    team->seconds.checkpoint += clock_seconds() - start;
}

/* On rank 0; empty once the accumulator holds all. */
static Range next_batch(const Team *team) {
    const RangeSet *held = &team->accumulator->items;
    Range left = team->plan->items;
    for (size_t i = 0; i < held->count; i++) {
        if (held->ranges[i].first <= left.first)
            left.first = held->ranges[i].end;
        else if (held->ranges[i].first < left.end)
            left.end = held->ranges[i].first;
    }
    const uint64_t end =
        batch_holding((Schedule){.origin = team->plan->items.first, .batch_size = team->job->batch_size},
                      left.first)
            .end;
    return (Range){left.first, end < left.end ? end : left.end};
}

static bool run_batches(Team *team, bool *is_whole, TurbidError *error) {
    for (uint32_t flags = 0;;) {
        Range batch = next_batch(team);
        if (!comm_broadcast(team->comm, &batch, sizeof batch, error)) return false;
        *is_whole = !range_size(batch);
        if (*is_whole || flags & (MUST_STOP | HAS_FAILED)) break;
        flags = run_batch(team, batch);
        if ((flags & (MUST_SAVE | MUST_STOP | HAS_FAILED)) == MUST_SAVE) save(team);
    }
    distributed_publish(&team->accumulator->sums);
    if (team->failure.status != TURBID_OK) *error = team->failure;
    return comm_agree(team->comm, team->failure.status == TURBID_OK, error);
}

static bool team_open(Team *team, TurbidError *error) {
    const EnginePlan *plan = team->plan;
    team->slice = (uint64_t)FIRST_SLICE_PER_RANK * comm_size(team->comm);
    team->next_save = comm_rank(team->comm) == 0 ? plan_next_save(plan) : INFINITY;
    plan_hears_alarm(plan, &team->alarms_heard);
    team->events = calloc(plan->threads, sizeof *team->events);
    team->batches = calloc(plan->threads, sizeof *team->batches);
    if (!team->events || !team->batches) return fail(error, "out of memory");
    for (uint32_t i = 0; i < plan->threads; i++) {
        Events *events = team->batches[i].events = &team->events[i];
        events->derivation = team->job->derivation;
        events->send = send;
        events->sender = team;
    }
    return lookout_start(&team->lookout, plan, CUT_DELAY, error) &&
           exchange_create(&team->exchange, team->comm, error) &&
           batch_create(&team->owned, distributed_share(&team->accumulator->sums)->counters, error);
}

bool lockstep_run(Communicator *comm, const Job *job, const EnginePlan *plan, Accumulator *accumulator,
                  EngineReport *report, TurbidError *error) {
    const double start = clock_seconds();
    Team team = {.comm = comm,
                 .job = job,
                 .plan = plan,
                 .accumulator = accumulator,
                 .lock = PTHREAD_MUTEX_INITIALIZER};
    const bool ok =
        comm_agree(comm, team_open(&team, error), error) && run_batches(&team, &report->is_whole, error);
    team.seconds.transport = clock_seconds() - start - team.seconds.reduce - team.seconds.checkpoint;
    report->seconds = team.seconds;
    lookout_end(&team.lookout);
    batch_free(&team.owned);
    exchange_free(&team.exchange);
    free(team.batches);
    free(team.events);
    return ok;
}
