/* The calling thread carries the messages, so that rank 0 answers while it simulates. It sleeps between
 * looks, because a wait inside MPI would spin on a worker's core. */
#include "parallel/engine/leases.h"

#include "base/clock.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

static const double SHORTEST_SLEEP = 50e-6;

static bool leases_open(Pass *pass, TurbidError *error) {
    Leases *leases = pass->state = malloc(sizeof *leases);
    if (!leases) return fail(error, "out of memory");
    const uint32_t rank = comm_rank(pass->comm), threads = pass->plan->threads;
    *leases = (Leases){.pass = pass,
                       .items_before = pass->items_done,
                       .last_message = clock_seconds(),
                       .folding = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .has_news = PTHREAD_COND_INITIALIZER,
                       .has_request = PTHREAD_COND_INITIALIZER,
                       .seconds.threads = threads,
                       .next_save = pass_next_save(pass)};
    for (size_t i = 0; i < STRIPES; i++) pthread_mutex_init(&leases->stripes[i], NULL);
    if (!local_create(&leases->local, rank, pass->schedule, threads)) return fail(error, "out of memory");
    leases->local.chunk_size = pass->job->chunk_size;
    for (uint32_t i = 0; i < threads; i++)
        TRY(batch_create(&pass->workers[i].batch, pass->job->counters, error));
    return rank != 0 ||
           scheduler_create(&leases->scheduler, pass->schedule, &pass->missing, comm_size(pass->comm)) ||
           fail(error, "out of memory");
}

static void leases_work(Pass *pass) {
    Leases *leases = pass->state;
#pragma omp parallel num_threads(pass->plan->threads)
    worker_run(leases, (uint32_t)omp_get_thread_num());
    pass->was_stopped = leases->local.is_stopped;
    /* A launcher may kill the ranks long before their sums could be collected. */
    const bool is_at_risk = comm_size(pass->comm) > 1 || pass->was_asked_to_save || pass->has_failed;
    if (pass->was_stopped && pass->plan->checkpointer && is_at_risk) leases_save(leases);
}

static void deliver(Leases *leases, const Message *message) {
    if (is_for_scheduler(message)) {
        scheduler_receive(&leases->scheduler, message);
        return;
    }
    pthread_mutex_lock(&leases->lock);
    local_receive(&leases->local, message);
    pthread_cond_broadcast(&leases->has_news);
    pthread_mutex_unlock(&leases->lock);
}

static bool take_outgoing(Leases *leases, Message *message) {
    if (outbox_take(&leases->scheduler.outbox, message)) return true;
    pthread_mutex_lock(&leases->lock);
    const bool taken = outbox_take(&leases->local.outbox, message);
    pthread_mutex_unlock(&leases->lock);
    return taken;
}

static bool has_dropped_message(Leases *leases) {
    pthread_mutex_lock(&leases->lock);
    const bool has_dropped = leases->local.outbox.out_of_memory;
    pthread_mutex_unlock(&leases->lock);
    return has_dropped || scheduler_failed(&leases->scheduler);
}

/* Until nothing is left to send or receive. */
static bool carry_messages(Leases *leases, TurbidError *error) {
    Communicator *comm = leases->pass->comm;
    for (Message message;;) {
        uint32_t to = comm_rank(comm);
        if (take_outgoing(leases, &message))
            to = is_for_scheduler(&message) ? 0 : message.rank;
        else if (!comm_poll(comm, &message, sizeof message))
            break;
        if (message.kind != MESSAGE_STATUS) leases->last_message = clock_seconds();
        if (to == comm_rank(comm))
            deliver(leases, &message);
        else
            comm_post(comm, to, &message, sizeof message);
    }
    return !has_dropped_message(leases) || fail(error, "out of memory");
}

static bool notice_losses(Leases *leases, TurbidError *error) {
    const Communicator *comm = leases->pass->comm;
    if (comm_is_cut_off(comm)) return root_is_lost(error);
    if (comm_is_left_behind(comm)) deliver(leases, &(Message){.kind = MESSAGE_FINISH});
    const uint64_t changes = comm_changes(comm);
    for (uint32_t rank = 1; changes != leases->changes_seen && rank < leases->scheduler.ranks; rank++)
        (comm_is_silent(comm, rank) ? scheduler_lose : scheduler_regain)(&leases->scheduler, rank);
    leases->changes_seen = changes;
    return true;
}

/* With the lock. A worker saves between two of its batches, so long batches are split for a save. */
static void prepare_save(Leases *leases, double now) {
    Pass *pass = leases->pass;
    if (atomic_exchange(&pass->must_save, false)) {
        if (isfinite(leases->next_save)) leases->next_save = now;
        local_split(&leases->local, now, now);
    } else if (now > leases->next_save) {
        local_split(&leases->local, now - pass->plan->checkpointer->split_after, now);
    }
}

/* With the lock. A request then waits for at most a sixteenth of the time that the lease before it lasted. */
static void wait_for_request(Leases *leases, double now) {
    const double seconds = fmin(fmax((now - leases->last_message) / 16, SHORTEST_SLEEP), POLL_SECONDS);
    const struct timespec until = clock_time(now + seconds);
    pthread_cond_clockwait(&leases->has_request, &leases->lock, CLOCK_MONOTONIC, &until);
}

static void stop_if_asked(Leases *leases) {
    if (!leases->pass->must_stop) return;
    pthread_mutex_lock(&leases->lock);
    local_stop(&leases->local);
    pthread_cond_broadcast(&leases->has_news);
    pthread_mutex_unlock(&leases->lock);
}

static bool leases_poll(Pass *pass) {
    Leases *leases = pass->state;
    LocalScheduler *local = &leases->local;
    TurbidError error;
    stop_if_asked(leases); /* before any work is handed out */
    if (!notice_losses(leases, &error) || !carry_messages(leases, &error)) {
        pass->is_isolated = true;
        pass_fail(pass, &error);
    }
    pass->items_done = leases->items_before + leases->scheduler.folded;

    stop_if_asked(leases);
    const double now = clock_seconds();
    pthread_mutex_lock(&leases->lock);
    prepare_save(leases, now);
    local_tick(local, now);
    const bool goes_on = !pass->is_isolated && (!local->has_left || leases->scheduler.present);
    if (goes_on && outbox_is_empty(&local->outbox)) wait_for_request(leases, now);
    pthread_mutex_unlock(&leases->lock);
    return goes_on;
}

static bool leases_collect(Pass *pass, TurbidError *error) {
    const Leases *leases = pass->state;
    /* Collecting may need their memory. */
    for (uint32_t i = 0; i < pass->plan->threads; i++) batch_free(&pass->workers[i].batch);
    return collect(pass, &leases->seconds, error);
}

static void leases_close(Pass *pass) {
    Leases *leases = pass->state;
    scheduler_free(&leases->scheduler);
    local_free(&leases->local);
    free(leases);
}

const Executor LEASES = {leases_open, leases_work, leases_poll, leases_collect, leases_close};
