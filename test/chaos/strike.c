/* Linked round turbid's own objects with --wrap, to kill or stop a rank at a chosen step.
 *
 *   STRIKE_<rank>="STAGE STEP SIGNAL WAKE"  raises SIGNAL at that step of the stage, or as the stage ends if
 *                                           it has fewer; a stopped rank wakes after WAKE ms unless that is 0
 *
 * A rank that is struck first creates the file struck.<rank>, which says whether that was `early`, while the
 * run still needed it. */
#include "base/clock.h"
#include "parallel/engine/collect.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In the order of STAGES in chaos.py. */
typedef enum { OPENING, TRANSPORT, CHECKPOINT, REDUCE, SECOND_REDUCE, CLOSING, NO_STAGE } Stage;
typedef struct {
    Stage stage;
    long step, signal, wake;
} Strike;

enum { MOST_RANKS = 8, BATCHES_BEFORE_WAITING = 3, MOST_PAUSES = 250, NAME_SIZE = 32 };
/* Longer than the interval between saves, so that every batch is followed by one. */
static const struct timespec BATCH_PAUSE = {.tv_nsec = 12000000};

static Strike strikes[MOST_RANKS];
static long my_rank;
static _Atomic Stage stage = OPENING;
static atomic_long steps, batches, pauses;
static atomic_bool is_struck, has_events;

__attribute__((constructor)) static void read_strikes(void) {
    const char *own = getenv("PMIX_RANK");
    my_rank = own ? strtol(own, NULL, 10) : 0;
    for (long rank = 0; rank < MOST_RANKS; rank++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "STRIKE_%ld", rank);
        char *text = getenv(name);
        long words[4] = {NO_STAGE};
        for (size_t i = 0; text && i < 4; i++) words[i] = strtol(text, &text, 10);
        strikes[rank] = (Strike){(Stage)words[0], words[1], words[2], words[3]};
    }
}

static const char *mark_of(long rank, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "struck.%ld", rank);
    return name;
}

static void strike_in(Stage now) {
    const Strike *strike = &strikes[my_rank];
    if (now != strike->stage || atomic_exchange(&is_struck, true)) return;
    char name[NAME_SIZE];
    FILE *mark = fopen(mark_of(my_rank, name), "w");
    if (!mark || fputs(stage < REDUCE ? "early" : "late", mark) < 0 || fclose(mark) != 0) abort();
    timer_t alarm;
    if (timer_create(CLOCK_MONOTONIC,
                     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT}, &alarm) != 0)
        abort();
    timer_settime(alarm, 0, &(struct itimerspec){.it_value = clock_time((double)strike->wake / 1000)}, NULL);
    raise((int)strike->signal);
}

static void step(Stage now) {
    if (now == strikes[my_rank].stage && ++steps == strikes[my_rank].step) strike_in(now);
}

static void file_step(void) { step(stage == TRANSPORT ? CHECKPOINT : stage); }

/* Heartbeats, and the messages during transport, have no fixed order. */
static void message_step(void) {
    if (gettid() == getpid() && stage != TRANSPORT) step(stage);
}

static bool needs_work(long rank) {
    char name[NAME_SIZE];
    return (strikes[rank].stage == TRANSPORT || strikes[rank].stage == CHECKPOINT) &&
           access(mark_of(rank, name), F_OK) != 0;
}

/* Every rank gets some of the work, and those to be struck at work get enough. */
static void pace(void) {
    if (has_events) return; /* all ranks take part in every batch */
    const long batch = ++batches;
    if (batch <= BATCHES_BEFORE_WAITING || needs_work(my_rank)) nanosleep(&BATCH_PAUSE, NULL);
    if (batch <= BATCHES_BEFORE_WAITING || needs_work(my_rank)) return;
    for (long rank = 0; rank < MOST_RANKS; rank++)
        while (needs_work(rank) && ++pauses < MOST_PAUSES) nanosleep(&BATCH_PAUSE, NULL);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */
#define WRAP(type, name, parameters)                                                                         \
    type __real_##name parameters;                                                                           \
    type __wrap_##name parameters;                                                                           \
    type __wrap_##name parameters

/* One step before the call and one after. */
#define STEPS(kind, type, name, parameters, arguments)                                                       \
    WRAP(type, name, parameters) {                                                                           \
        kind();                                                                                              \
        const type result = __real_##name arguments;                                                         \
        kind();                                                                                              \
        return result;                                                                                       \
    }

/* clang-format off */
STEPS(file_step, int, fsync, (int file), (file))
STEPS(file_step, int, rename, (const char *from, const char *to), (from, to))
STEPS(file_step, int, unlink, (const char *path), (path))
STEPS(file_step, int, H5Fclose, (int64_t file), (file))
/* Open MPI's handles are pointers. */
STEPS(message_step, int, MPI_Isend, (void *bytes, int count, void *type, int to, int tag, void *comm, void *request),
      (bytes, count, type, to, tag, comm, request))
STEPS(message_step, int, MPI_Imrecv, (void *bytes, int count, void *type, void *message, void *request),
      (bytes, count, type, message, request))
STEPS(message_step, int, MPI_Reduce, (void *from, void *into, int count, void *type, void *op, int root, void *comm),
      (from, into, count, type, op, root, comm))
/* clang-format on */

WRAP(void, sums_fold, (Sums * sums, Batch *batch, uint64_t items, uint64_t stripe, uint64_t stripes)) {
    if (stripe == stripes - 1) {
        step(TRANSPORT);
        pace();
    }
    __real_sums_fold(sums, batch, items, stripe, stripes);
}

WRAP(void, worker_run, (void *leases, uint32_t thread)) {
    strike_in(OPENING);
    stage = TRANSPORT;
    __real_worker_run(leases, thread);
}

WRAP(bool, collect, (Pass * pass, const ThreadSeconds *own, TurbidError *error)) {
    static int32_t passes;
    stage = passes++ ? SECOND_REDUCE : REDUCE;
    const bool ok = __real_collect(pass, own, error);
    strike_in(stage);
    stage = CLOSING;
    return ok;
}

WRAP(uint32_t, exchange_round, (void *exchange, uint32_t flags)) {
    strike_in(OPENING);
    /* A quick machine would otherwise be struck before its first save is due. */
    if (!atomic_exchange(&has_events, true)) nanosleep(&BATCH_PAUSE, NULL);
    stage = TRANSPORT;
    step(TRANSPORT);
    return __real_exchange_round(exchange, flags);
}

WRAP(bool, engine_run,
     (Communicator * comm, const Job *job, const EnginePlan *plan, Accumulator *accumulator,
      EngineReport *report, TurbidError *error)) {
    const bool ok = __real_engine_run(comm, job, plan, accumulator, report, error);
    if (ok) stage = CLOSING;
    return ok;
}

WRAP(void, comm_close, (Communicator * comm)) {
    stage = CLOSING;
    if (strikes[my_rank].stage != NO_STAGE) strike_in(strikes[my_rank].stage);
    __real_comm_close(comm);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */
