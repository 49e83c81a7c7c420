#include "base/clock.h"
#include "parallel/engine/rank.h"

#include <math.h>

void rank_fail(Rank *rank, const TurbidError *error) {
    pthread_mutex_lock(&rank->lock);
    rank->error = *error;
    rank->failed = true;
    member_stop(&rank->member);
    pthread_cond_broadcast(&rank->for_workers);
    pthread_mutex_unlock(&rank->lock);
}

void rank_save(Rank *rank) {
    const Checkpointer *checkpointer = rank->plan->checkpointer;
    pthread_rwlock_wrlock(&rank->folding);
    const double start = clock_seconds();
    if (rank->accumulator->sums.items > rank->items_saved)
        checkpointer->save(checkpointer->context, rank->accumulator, rank->pass);
    rank->items_saved = rank->accumulator->sums.items;
    const double end = clock_seconds(), next = plan_next_save(rank->plan);
    pthread_rwlock_unlock(&rank->folding);
    pthread_mutex_lock(&rank->lock);
    rank->effort.checkpoint += end - start;
    rank->next_save = next;
    pthread_mutex_unlock(&rank->lock);
}

/* Returns the seconds that it waited for a save to end. */
static double fold(Rank *rank, uint32_t thread, Range items) {
    const uint64_t counters = rank->job->counters;
    const uint64_t part =
        rank->job->part_items ? (items.first - rank->schedule.origin) / rank->job->part_items : 0;
    Sums sums = sums_span(&rank->accumulator->sums, part * (counters + 1), counters);
    const double start = clock_seconds();
    pthread_rwlock_rdlock(&rank->folding);
    const double waited = clock_seconds() - start;
    TurbidError error;
    pthread_mutex_lock(&rank->lock);
    const bool entered = accumulator_enter(rank->accumulator, &items, 1, 1, &error);
    if (entered && rank->job->part_items)
        sums_count_batch(&rank->accumulator->sums, part, counters, range_size(items));
    pthread_mutex_unlock(&rank->lock);
    if (!entered) rank_fail(rank, &error);
    for (uint32_t turn = 0; entered && turn < STRIPES; turn++) {
        const uint64_t stripe = (turn + (uint64_t)thread * STRIPES / rank->plan->threads) % STRIPES;
        pthread_mutex_lock(&rank->stripes[stripe]);
        sums_fold(&sums, &rank->batches[thread], range_size(items), stripe, STRIPES);
        pthread_mutex_unlock(&rank->stripes[stripe]);
    }
    pthread_rwlock_unlock(&rank->folding);
    return waited;
}

static void wait_for_message(Rank *rank) {
    pthread_cond_signal(&rank->for_messenger);
    pthread_cond_wait(&rank->for_workers, &rank->lock);
}

/* Holds the lock but for the work itself. */
static void perform(Rank *rank, uint32_t thread, Task *task) {
    Batch *batch = &rank->batches[thread];
    pthread_mutex_unlock(&rank->lock);
    uint64_t end = rank->job->run(rank->job->context, task->items, batch, &task->cut);
    if (batch->failure.status != TURBID_OK) rank_fail(rank, &batch->failure);
    const double ran = clock_seconds();
    pthread_mutex_lock(&rank->lock);
    if (rank->failed) end = task->items.first;
    member_ran(&rank->member, task, end, ran);
    while (task->state == TASK_CLAIMED) wait_for_message(rank);
    const bool counts = task->state == TASK_OWN;
    pthread_mutex_unlock(&rank->lock);
    const double decided = clock_seconds(), waited = counts ? fold(rank, thread, task->items) : 0;
    if (!counts) batch_clear(batch);
    pthread_mutex_lock(&rank->lock);
    rank->effort.checkpoint += waited;
    if (counts) rank->effort.transport += ran - task->start + clock_seconds() - decided - waited;
    member_end(&rank->member, task);
}

void worker_run(Rank *rank, uint32_t thread) {
    Task *task = &rank->member.tasks[thread];
    pthread_mutex_lock(&rank->lock);
    while (!rank->member.finished) {
        if (!member_start(&rank->member, task, clock_seconds())) {
            wait_for_message(rank);
            continue;
        }
        perform(rank, thread, task);
        const double now = clock_seconds();
        if (now < rank->next_save || rank->member.finished || member_is_splitting(&rank->member, now))
            continue;
        rank->next_save = INFINITY;
        pthread_mutex_unlock(&rank->lock);
        rank_save(rank);
        pthread_mutex_lock(&rank->lock);
    }
    pthread_mutex_unlock(&rank->lock);
}
