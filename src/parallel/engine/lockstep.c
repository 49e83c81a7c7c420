#include "parallel/engine/lockstep.h"

#include "base/clock.h"
#include "parallel/engine/collect.h"
#include "parallel/mpi/distributed.h"
#include "parallel/mpi/exchange.h"
#include "sums/distribution.h"

#include <math.h>
#include <semaphore.h>
#include <stdlib.h>

/* A batch runs in slices of about this long, after each of which the ranks hear of a stop. */
static const double SLICE_SECONDS = 0.2;
/* Cutting a slice short discards its whole batch, so a stop first gives it this long to end by itself. */
static const double CUT_DELAY = 0.4;
enum { FIRST_SLICE_PER_RANK = 256, PREFETCH_AHEAD = 16 };

/* The flags that a rank sends with each exchange of events. */
enum {
    IS_BUSY = 1, /* it has more events to send */
    IS_SLOW = 2, /* slices must not grow */
    MUST_STOP = 4,
    MUST_SAVE = 8,
    MUST_SPLIT = 16,  /* the save cannot wait for the end of the batch */
    MUST_DISCARD = 32 /* the batch must not be folded */
};

typedef struct {
    Pass *pass;
    const Team *team;
    Events *events;      /* one for each worker */
    uint64_t slice;      /* items */
    uint64_t part_start; /* the first counter of the current batch's part */
    double next_save, batch_start;
    double exchanging, saving; /* seconds */

    double cut_at; /* only for the calling thread */
    atomic_bool cut;
    sem_t is_done;

    pthread_mutex_t lock; /* of what follows, and of MPI */
    Exchange exchange;
    Batch owned; /* the current batch's deposits in this rank's share */
} Lockstep;

uint64_t lockstep_bytes(uint64_t counters, uint64_t squared, uint32_t ranks, uint32_t threads) {
    const uint64_t each = counters_each(counters, ranks);
    return engine_bytes(each, counters_each(squared, ranks), each) + exchange_bytes(ranks) +
           threads * sizeof(Events);
}

static void add_events(void *receiver, const Event *events, size_t count) {
    Batch *owned = receiver;
    for (const Event *event = events, *end = events + count; event < end; event++) {
        if (end - event > PREFETCH_AHEAD)
            __builtin_prefetch(&owned->counts[event[PREFETCH_AHEAD].counter & ~EVENT_CARRY], 1);
        if (event->counter & EVENT_CARRY)
            batch_add(owned, event->counter - EVENT_CARRY, event->amount * ((Int128)1 << 63));
        else
            batch_add_small(owned, event->counter, event->amount);
    }
}

/* Collective over the team. Returns the flags of all its members. */
static uint32_t exchange_and_add(Lockstep *lockstep, uint32_t flags) {
    const double start = clock_seconds();
    flags = exchange_round(&lockstep->exchange, flags);
    lockstep->exchanging += clock_seconds() - start;
    if (!lockstep->exchange.is_broken) return flags;
    lockstep->cut = true;
    return MUST_STOP | MUST_DISCARD;
}

/* Any worker calls this, and starts an exchange when the buffer for some rank is full. */
static void send_events(void *sender, const Event *events, uint32_t count) {
    Lockstep *lockstep = sender;
    const uint64_t first = lockstep->part_start;
    pthread_mutex_lock(&lockstep->lock);
    for (const Event *event = events; event < events + count; event++) {
        const Place place = place_of(first + (event->counter & ~EVENT_CARRY), lockstep->exchange.ranks);
        if (exchange_put(&lockstep->exchange, place.rank,
                         (Event){place.counter | (event->counter & EVENT_CARRY), event->amount}))
            exchange_and_add(lockstep, IS_BUSY);
    }
    pthread_mutex_unlock(&lockstep->lock);
}

/* Takes part in the exchanges of busy ranks until all have come here, and returns the flags of all. */
static uint32_t barrier(Lockstep *lockstep, uint32_t flags) {
    uint32_t heard = IS_BUSY;
    while (heard & IS_BUSY) heard = exchange_and_add(lockstep, flags);
    return heard;
}

static uint32_t flags_after_slice(const Lockstep *lockstep, double slice_start) {
    Pass *pass = lockstep->pass;
    const double now = clock_seconds();
    uint32_t flags = 0;
    if (now > slice_start + SLICE_SECONDS / 2) flags |= IS_SLOW;
    if (pass->must_stop) flags |= MUST_STOP;
    if (pass->has_failed) flags |= MUST_STOP | MUST_DISCARD;
    if (now > lockstep->next_save) flags |= MUST_SAVE;
    if (flags & MUST_SAVE && now > lockstep->batch_start + pass->plan->checkpointer->split_after)
        flags |= MUST_SPLIT;
    if (atomic_exchange(&pass->must_save, false)) flags |= MUST_SAVE | MUST_SPLIT;
    return flags;
}

/* Every thread of every rank runs an equal portion. */
static uint32_t run_slice(Lockstep *lockstep, Range slice) {
    Pass *pass = lockstep->pass;
    const double start = clock_seconds();
    const Range own = portion(slice, lockstep->team->place, lockstep->team->size);
    const uint32_t threads = pass->plan->threads;
    atomic_bool is_cut = false;
#pragma omp parallel for num_threads(threads)
    for (uint32_t i = 0; i < threads; i++) {
        const Range items = portion(own, i, threads);
        if (range_size(items) && pass_run_items(pass, &pass->workers[i], items, &lockstep->cut) < items.end)
            is_cut = true;
    }
    return barrier(lockstep, flags_after_slice(lockstep, start) | (is_cut ? MUST_DISCARD | MUST_STOP : 0U));
}

/* As sums_count_batches, on the rank that owns that counter. */
static void count_batch(const Lockstep *lockstep, uint64_t items) {
    const Pass *pass = lockstep->pass;
    const Place place = place_of(lockstep->part_start + pass->job->counters, lockstep->team->size);
    if (place.rank == lockstep->team->place)
        sums_add_at(distributed_share(&pass->accumulator->sums), place.counter, one_batch_of(items));
}

static void fold(Lockstep *lockstep, Range items) {
    Pass *pass = lockstep->pass;
    const uint32_t threads = pass->plan->threads;
#pragma omp parallel for num_threads(threads)
    for (uint32_t i = 0; i < threads; i++) events_flush(&lockstep->events[i]);
    if (barrier(lockstep, 0) & MUST_DISCARD) return;
#pragma omp parallel for num_threads(threads)
    for (uint32_t i = 0; i < threads; i++)
        sums_fold(distributed_share(&pass->accumulator->sums), &lockstep->owned, range_size(items), i,
                  threads);
    if (pass->job->part_items) count_batch(lockstep, range_size(items));
    if (comm_rank(pass->comm) != 0) return;
    TurbidError error;
    if (!accumulator_note_items(pass->accumulator, &items, 1, 1, &error)) pass_fail(pass, &error);
    range_set_remove(&pass->missing, items); /* from the start of a range, which needs no memory */
}

/* Runs and folds the batch, or its first part for a stop or a save. Returns the flags of the last slice. */
static uint32_t run_batch(Lockstep *lockstep, Range batch) {
    Pass *pass = lockstep->pass;
    lockstep->batch_start = clock_seconds();
    lockstep->part_start = part_start(pass_part(pass, batch.first), pass->job->counters);
    Range done = {batch.first, batch.first};
    uint32_t flags = 0;
    while (done.end < batch.end && !(flags & (MUST_STOP | MUST_SPLIT))) {
        const uint64_t size = batch.end - done.end < lockstep->slice ? batch.end - done.end : lockstep->slice;
        flags = run_slice(lockstep, (Range){done.end, done.end + size});
        if (!(flags & IS_SLOW) && size == lockstep->slice) lockstep->slice *= 2;
        done.end += size;
        if (comm_rank(pass->comm) == 0 && !(flags & MUST_DISCARD)) pass->items_done += size;
    }
    if (!(flags & MUST_DISCARD)) fold(lockstep, done);
    return flags;
}

/* Collective. Rank 0 saves all that was done, so it gets the records after each batch. */
static bool fold_records(Pass *pass, bool is_kept, TurbidError *error) {
    for (uint32_t i = 0; is_kept && i < pass->plan->threads; i++) pass_fold_records(pass, &pass->workers[i]);
    return collect_records(pass->comm, &pass->accumulator->records, error);
}

/* On rank 0. It fetches the sums from the others, which wait for the next batch. Starting again costs least
 * right after a save, so that is when a rank that has come back is let in. */
static void save(Lockstep *lockstep) {
    const Pass *pass = lockstep->pass;
    const Checkpointer *checkpointer = pass->plan->checkpointer;
    const double start = clock_seconds();
    distributed_refresh(&pass->accumulator->sums);
    const bool is_saved = checkpointer->save_all(checkpointer->context, pass->accumulator);
    lockstep->next_save = pass_next_save(pass);
    lockstep->saving += clock_seconds() - start;
    if (is_saved && pass->missing.count) team_make_room(pass->comm);
}

/* Collective: the lowest batch that rank 0 lacks, or an empty one to end the pass. All ranks get its cutoff
 * of records too. */
static bool next_batch(const Pass *pass, Range *batch, TurbidError *error) {
    RecordSet *records = &pass->accumulator->records;
    struct {
        Range batch;
        uint64_t cutoff;
    } next = {.cutoff = records->cutoff};
    if (pass->missing.count && !pass->was_stopped) {
        const Range lowest = pass->missing.ranges[0];
        const uint64_t end = batch_holding(pass->schedule, lowest.first).end;
        next.batch = (Range){lowest.first, end < lowest.end ? end : lowest.end};
    }
    TRY(comm_broadcast(pass->comm, &next, sizeof next, error));
    records->cutoff = next.cutoff;
    *batch = next.batch;
    return true;
}

/* A rank outside the team only keeps in step. */
static bool run_batches(Lockstep *lockstep, TurbidError *error) {
    Pass *pass = lockstep->pass;
    const bool is_member = lockstep->team->place < lockstep->team->size;
    for (Range batch;;) {
        TRY(next_batch(pass, &batch, error));
        if (!range_size(batch)) return true;
        const bool has_records = batch.first < pass->accumulator->records.cutoff;
        const uint32_t flags = is_member ? run_batch(lockstep, batch) : 0;
        if (has_records) TRY(fold_records(pass, !(flags & MUST_DISCARD), error));
        pass->was_stopped = flags & MUST_STOP;
        if (flags & MUST_SAVE && !pass->was_stopped && comm_rank(pass->comm) == 0) save(lockstep);
    }
}

static void lockstep_work(Pass *pass) {
    Lockstep *lockstep = pass->state;
    const double start = clock_seconds();
    TurbidError error;
    if (!run_batches(lockstep, &error)) pass_fail(pass, &error);
    pass->seconds->reduce += lockstep->exchanging;
    pass->seconds->checkpoint += lockstep->saving;
    pass->seconds->transport += clock_seconds() - start - lockstep->exchanging - lockstep->saving;
    sem_post(&lockstep->is_done);
}

static bool lockstep_poll(Pass *pass) {
    Lockstep *lockstep = pass->state;
    const double now = clock_seconds();
    if (pass->must_stop) lockstep->cut_at = fmin(lockstep->cut_at, now + CUT_DELAY);
    if (now >= lockstep->cut_at) lockstep->cut = true;
    const struct timespec until = clock_time(now + POLL_SECONDS);
    return sem_clockwait(&lockstep->is_done, CLOCK_MONOTONIC, &until) != 0;
}

static bool lockstep_open(Pass *pass, TurbidError *error) {
    Lockstep *lockstep = pass->state = malloc(sizeof *lockstep);
    if (!lockstep) return fail(error, "out of memory");
    *lockstep = (Lockstep){.pass = pass,
                           .team = comm_team(pass->comm),
                           .events = calloc(pass->plan->threads, sizeof(Events)),
                           .slice = (uint64_t)FIRST_SLICE_PER_RANK * comm_team(pass->comm)->size,
                           .next_save = comm_rank(pass->comm) == 0 ? pass_next_save(pass) : INFINITY,
                           .cut_at = INFINITY,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&lockstep->is_done, 0, 0);
    if (!lockstep->events) return fail(error, "out of memory");
    for (uint32_t i = 0; i < pass->plan->threads; i++) {
        Events *events = pass->workers[i].batch.events = &lockstep->events[i];
        events->derivation = pass->job->derivation;
        events->send = send_events;
        events->sender = lockstep;
    }
    TRY(exchange_create(&lockstep->exchange, pass->comm, error));
    lockstep->exchange.receive = add_events;
    lockstep->exchange.receiver = &lockstep->owned;
    return batch_create(&lockstep->owned, distributed_share(&pass->accumulator->sums)->counters, error);
}

/* The sums stay where they are. */
static bool lockstep_collect(Pass *pass, TurbidError *error) {
    (void)error;
    if (comm_rank(pass->comm) == 0) distributed_refresh(&pass->accumulator->sums);
    return true;
}

static void lockstep_close(Pass *pass) {
    Lockstep *lockstep = pass->state;
    batch_free(&lockstep->owned);
    exchange_free(&lockstep->exchange);
    sem_destroy(&lockstep->is_done);
    free(lockstep->events);
    free(lockstep);
}

const Executor LOCKSTEP = {lockstep_open, lockstep_work, lockstep_poll, lockstep_collect, lockstep_close};
