/* A worker thread under leases: it takes a batch, runs it, folds it, and saves if a save is due. */
#include "base/clock.h"
#include "parallel/engine/leases.h"
#include "sums/sparse_batch.h"

#include <math.h>

void leases_save(Leases *leases) {
    const Pass *pass = leases->pass;
    const Checkpointer *checkpointer = pass->plan->checkpointer;
    pthread_rwlock_wrlock(&leases->folding);
    const double start = clock_seconds();
    if (pass->accumulator->sums.items > leases->items_saved)
        checkpointer->save(checkpointer->context, pass->accumulator, pass->number);
    leases->items_saved = pass->accumulator->sums.items;
    const double end = clock_seconds(), next = pass_next_save(pass);
    pthread_rwlock_unlock(&leases->folding);
    pthread_mutex_lock(&leases->lock);
    leases->seconds.checkpoint += end - start;
    leases->next_save = next;
    pthread_mutex_unlock(&leases->lock);
}

static bool note_batches(Leases *leases, Range items, uint32_t batches) {
    Pass *pass = leases->pass;
    TurbidError error;
    pthread_mutex_lock(&leases->lock);
    const bool entered = accumulator_note_items(pass->accumulator, &items, 1, batches, &error);
    if (entered && pass->job->part_items)
        sums_count_batches(&pass->accumulator->sums, pass_part(pass, items.first), pass->job->counters,
                           range_size(items), batches);
    pthread_mutex_unlock(&leases->lock);
    if (!entered) pass_fail(pass, &error);
    return entered;
}

/* Threads start at different stripes, so that they seldom wait for each other. */
static void fold_sums(Leases *leases, uint32_t thread, Range items) {
    const Pass *pass = leases->pass;
    Worker *worker = &pass->workers[thread];
    const uint64_t counters = pass->job->counters;
    Sums sums =
        sums_span(&pass->accumulator->sums, part_start(pass_part(pass, items.first), counters), counters);
    /* This needs no lock, as a device has the rank's only thread. */
    if (worker->batch.pieces > 1) sums_fold_scatter(&sums, &worker->batch);
    for (uint32_t turn = 0; turn < STRIPES; turn++) {
        const uint64_t stripe = (turn + (uint64_t)thread * STRIPES / pass->plan->threads) % STRIPES;
        pthread_mutex_lock(&leases->stripes[stripe]);
        sums_fold(&sums, &worker->batch, range_size(items), stripe, STRIPES);
        if (worker->sparse) sparse_batch_fold(&sums, worker->sparse, range_size(items), stripe, STRIPES);
        pthread_mutex_unlock(&leases->stripes[stripe]);
    }
}

/* Returns the seconds that it waited for a save to end. */
static double fold(Leases *leases, uint32_t thread, Range items) {
    const double start = clock_seconds();
    pthread_rwlock_rdlock(&leases->folding);
    const double waited = clock_seconds() - start;
    const uint32_t pieces = leases->pass->workers[thread].batch.pieces;
    if (note_batches(leases, items, pieces ? pieces : 1)) {
        fold_sums(leases, thread, items);
        pass_fold_records(leases->pass, &leases->pass->workers[thread]);
    }
    pthread_rwlock_unlock(&leases->folding);
    return waited;
}

static void discard(Worker *worker) {
    batch_clear(&worker->batch);
    record_set_free(&worker->records);
}

static void wait_for_news(Leases *leases) {
    pthread_cond_signal(&leases->has_request);
    pthread_cond_wait(&leases->has_news, &leases->lock);
}

/* Hardware that wants many items at once keeps counters of its own. */
static uint64_t run_items(Pass *pass, Worker *worker, Task *task) {
    const Job *job = pass->job;
    const bool is_sparse = !job->chunk_size && suits_sparse_batch(job->counters, range_size(task->items));
    if (is_sparse && !worker->sparse) worker->sparse = sparse_batch_create(&worker->batch);
    if (worker->sparse) sparse_batch_clear(worker->sparse);
    if (worker->sparse && is_sparse) sparse_batch_begin(worker->sparse, job->derivation);
    if (job->chunk_size) worker->batch.pieces = pieces_of(pass->schedule, task->items);
    const uint64_t end = pass_run_items(pass, worker, task->items, &task->cut);
    if (worker->sparse) sparse_batch_end(worker->sparse);
    return end;
}

/* Runs one batch, and folds or discards it. Call it with the lock, which it releases during that work. */
static void run_task(Leases *leases, uint32_t thread, Task *task) {
    Pass *pass = leases->pass;
    pthread_mutex_unlock(&leases->lock);
    const uint64_t end = run_items(pass, &pass->workers[thread], task);
    const double ran = clock_seconds();

    pthread_mutex_lock(&leases->lock);
    if (pass->has_failed) {
        local_stop(&leases->local);
        pthread_cond_broadcast(&leases->has_news);
    }
    local_ran(&leases->local, task, pass->has_failed ? task->items.first : end, ran);
    while (task->state == TASK_CLAIMED) wait_for_news(leases);
    const bool counts = task->state == TASK_OWN;
    pthread_mutex_unlock(&leases->lock);

    const double decided = clock_seconds(), waited = counts ? fold(leases, thread, task->items) : 0;
    if (!counts) discard(&pass->workers[thread]);

    pthread_mutex_lock(&leases->lock);
    leases->seconds.checkpoint += waited;
    if (counts) leases->seconds.transport += ran - task->start + clock_seconds() - decided - waited;
    local_end(&leases->local, task);
}

/* With the lock. */
static void save_if_due(Leases *leases) {
    const double now = clock_seconds();
    if (now < leases->next_save || leases->local.finished || local_is_splitting(&leases->local, now)) return;
    leases->next_save = INFINITY; /* so that no other worker saves too */
    pthread_mutex_unlock(&leases->lock);
    leases_save(leases);
    pthread_mutex_lock(&leases->lock);
}

void worker_run(Leases *leases, uint32_t thread) {
    Task *task = &leases->local.tasks[thread];
    pthread_mutex_lock(&leases->lock);
    while (!leases->local.finished) {
        if (local_start(&leases->local, task, clock_seconds())) {
            run_task(leases, thread, task);
            save_if_due(leases);
        } else {
            wait_for_news(leases);
        }
    }
    pthread_mutex_unlock(&leases->lock);
}
