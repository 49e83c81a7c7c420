#include "parallel/engine/engine.h"

#include "base/clock.h"
#include "base/pages.h"
#include "parallel/engine/leases.h"
#include "parallel/engine/lockstep.h"
#include "sums/sparse_batch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double PROGRESS_SECONDS = 0.1;

typedef enum { PASS_WHOLE, PASS_STOPPED, PASS_INCOMPLETE } Outcome;

uint64_t engine_bytes(uint64_t counters, uint64_t squared, uint64_t batched) {
    return counters * sizeof(CounterSum) + squared * sizeof(double) + batched * sizeof(uint64_t);
}

static const Executor *executor_of(const Pass *pass) {
    return pass->accumulator->sums.remote ? &LOCKSTEP : &LEASES;
}

/* Collective. If rank 0 already has enough records, no rank need keep those of higher-numbered items. */
static bool share_cutoff(Communicator *comm, RecordSet *records, TurbidError *error) {
    record_set_trim(records);
    return !records->limit || comm_broadcast(comm, &records->cutoff, sizeof records->cutoff, error);
}

static RangeSet wanted_items(const EnginePlan *plan) {
    return plan->only ? *plan->only : (RangeSet){(Range *)&plan->items, 1, 1};
}

static bool open_pass(Pass *pass, TurbidError *error) {
    const Accumulator *accumulator = pass->accumulator;
    pass->workers = calloc(pass->plan->threads, sizeof *pass->workers);
    if (!pass->workers) return fail(error, "out of memory");
    for (uint32_t i = 0; i < pass->plan->threads; i++)
        pass->workers[i].records = record_set_of(accumulator->records.width, accumulator->records.limit);
    if (comm_rank(pass->comm) == 0) {
        const RangeSet wanted = wanted_items(pass->plan);
        TRY(accumulator_missing(accumulator, &wanted, &pass->missing, error));
        pass->items_to_run = range_set_size(&pass->missing);
        pass->items_done = accumulator->sums.items;
    }
    return executor_of(pass)->open(pass, error);
}

static void close_pass(Pass *pass) {
    if (pass->state) executor_of(pass)->close(pass);
    for (uint32_t i = 0; pass->workers && i < pass->plan->threads; i++) {
        batch_free(&pass->workers[i].batch);
        sparse_batch_free(pass->workers[i].sparse);
        record_set_free(&pass->workers[i].records);
    }
    free(pass->workers);
    range_set_free(&pass->missing);
}

static void check_limits(Pass *pass) {
    const EnginePlan *plan = pass->plan;
    if ((plan->stop && *plan->stop) || (plan->deadline > 0 && clock_seconds() >= plan->deadline))
        pass->must_stop = true;
    if (plan->shortage && peak_resident_bytes() > plan->most_resident_bytes) pass_fail(pass, plan->shortage);
}

static uint32_t count_save_requests(const EnginePlan *plan) {
    return plan->checkpointer && plan->save_requests ? *plan->save_requests : 0;
}

/* What the calling thread does while the workers run. */
static void supervise(Pass *pass, uint32_t save_requests) {
    const EnginePlan *plan = pass->plan;
    double last_progress = clock_seconds();
    do {
        if (plan->on_progress && clock_seconds() > last_progress + PROGRESS_SECONDS) {
            plan->on_progress(plan->observer, pass->items_done);
            last_progress = clock_seconds();
        }
        const uint32_t earlier_requests = save_requests;
        save_requests = count_save_requests(plan);
        if (save_requests != earlier_requests) pass->must_save = pass->was_asked_to_save = true;
        check_limits(pass);
    } while (executor_of(pass)->poll(pass));
}

static void *lead_workers(void *pass) {
    executor_of(pass)->work(pass);
    return NULL;
}

static bool run_threads(Pass *pass, TurbidError *error) {
    const uint32_t save_requests = count_save_requests(pass->plan);
    pass->was_asked_to_save = save_requests > 0;
    check_limits(pass);
    pthread_t leader;
    const int code = pthread_create(&leader, NULL, lead_workers, pass);
    if (code) {
        pass->is_isolated = true;
        return fail(error, "cannot start a thread: %s", strerror(code));
    }
    supervise(pass, save_requests);
    pthread_join(leader, NULL);
    if (pass->has_failed) *error = pass->failure;
    return !pass->has_failed;
}

/* Collective. */
static bool execute(Pass *pass, TurbidError *error) {
    Communicator *comm = pass->comm;
    TRY(share_cutoff(comm, &pass->accumulator->records, error));
    TRY(comm_agree(comm, open_pass(pass, error), error));
    const bool has_run = run_threads(pass, error);
    if (pass->is_isolated) {
        comm_abandon(comm);
        return false;
    }
    return comm_agree(comm, has_run, error) && executor_of(pass)->collect(pass, error);
}

/* Collective: rank 0 tells the others. */
static bool find_outcome(const Pass *pass, Outcome *outcome, TurbidError *error) {
    const RangeSet wanted = wanted_items(pass->plan);
    *outcome = PASS_WHOLE;
    for (size_t i = 0; i < wanted.count && comm_rank(pass->comm) == 0; i++)
        if (range_set_overlap(&pass->accumulator->items, wanted.ranges[i]) < range_size(wanted.ranges[i]))
            *outcome = pass->was_stopped ? PASS_STOPPED : PASS_INCOMPLETE;
    return comm_broadcast(pass->comm, outcome, sizeof *outcome, error);
}

typedef struct {
    double time, reduce_seconds;
    uint64_t items;
} PassStart;

/* What lost ranks have saved can be added, but with many ranks that takes longer than to run it again. */
static bool pays_to_salvage(const Pass *pass, PassStart start) {
    const double reducing = pass->seconds->reduce - start.reduce_seconds;
    const double done = (double)(pass->accumulator->sums.items - start.items);
    return (clock_seconds() - start.time - reducing) * ((double)pass->items_to_run - done) > reducing * done;
}

static bool run_pass(Pass *pass, Outcome *outcome, TurbidError *error) {
    const PassStart before = {clock_seconds(), pass->seconds->reduce, pass->accumulator->sums.items};
    const bool has_run = execute(pass, error);
    close_pass(pass);
    TRY(has_run && find_outcome(pass, outcome, error));
    if (*outcome != PASS_INCOMPLETE) return true;
    if (comm_rank(pass->comm) != 0) accumulator_clear(pass->accumulator);
    const Checkpointer *checkpointer = pass->plan->checkpointer;
    if (!checkpointer) return true;
    bool salvages = comm_rank(pass->comm) == 0 && pays_to_salvage(pass, before);
    TRY(comm_broadcast(pass->comm, &salvages, sizeof salvages, error));
    if (!salvages) return true;
    const double start = clock_seconds();
    TRY(checkpointer->salvage(checkpointer->context, pass->comm, pass->accumulator, error));
    pass->seconds->checkpoint += clock_seconds() - start;
    return find_outcome(pass, outcome, error);
}

bool engine_run(Communicator *comm, const Job *job, const EnginePlan *plan, Accumulator *accumulator,
                EngineReport *report, TurbidError *error) {
    const double start = clock_seconds();
    Timing seconds = {0};
    Outcome outcome = PASS_INCOMPLETE;
    for (uint32_t number = 0; outcome == PASS_INCOMPLETE; number++) {
        Pass pass = {.comm = comm,
                     .job = job,
                     .plan = plan,
                     .accumulator = accumulator,
                     .seconds = &seconds,
                     .schedule = {plan->items.first, job->part_items, job->batch_size, job->affinity},
                     .number = number,
                     .records_lock = PTHREAD_MUTEX_INITIALIZER};
        TRY(run_pass(&pass, &outcome, error));
    }
    seconds.waiting =
        fmax(0, clock_seconds() - start - seconds.transport - seconds.checkpoint - seconds.reduce);
    *report = (EngineReport){outcome == PASS_WHOLE, seconds};
    return true;
}
