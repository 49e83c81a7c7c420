#include "parallel/engine/local_scheduler.h"

#include <math.h>
#include <stdlib.h>

static const double REPORT_SECONDS = 0.5;
/* A batch that has run this long is a straggler, and worth a backup. */
static const double SLOW_SECONDS = 0.25;
/* Part of a batch changes the estimate of the errors, so a stop keeps it only if it was this much work. */
static const double WORTH_KEEPING_SECONDS = 1;
/* A job gives up its whole batch if `cut` stays set, so a split sets and clears it in turns of this length.
 */
static const double TOGGLE_SECONDS = 0.05;
static const double LONGEST_SPLIT_SECONDS = 2;

static void send(LocalScheduler *local, MessageKind kind, Range range) {
    if (!local->has_left) outbox_put(&local->outbox, (Message){kind, local->rank, range, local->folded});
}

bool local_create(LocalScheduler *local, uint32_t rank, Schedule schedule, uint32_t threads) {
    *local = (LocalScheduler){.rank = rank, .schedule = schedule, .tasks = calloc(threads, sizeof(Task))};
    local->task_count = local->tasks ? threads : 0;
    return local->tasks != NULL;
}

void local_free(LocalScheduler *local) {
    free(local->tasks);
    outbox_free(&local->outbox);
}

#define EACH_TASK(local)                                                                                     \
    for (Task *task = (local)->tasks; task < (local)->tasks + (local)->task_count; task++)

static bool is_undecided(const Task *task) {
    return task->state == TASK_SPECULATIVE || task->state == TASK_CLAIMED;
}

static void release_lease(LocalScheduler *local) {
    bool is_busy = false;
    EACH_TASK(local) is_busy |= task->state != TASK_IDLE || range_size(task->rest);
    /* A rank that gave up a lease it had only just got might never start anything. */
    const Range kept = is_busy || !range_size(local->lease)
                           ? (Range){local->lease.end, local->lease.end}
                           : last_task(local->schedule, local->lease, local->chunk_size);
    if (local->lease.first < kept.first)
        send(local, MESSAGE_RELEASE, (Range){local->lease.first, kept.first});
    local->lease = kept;
    local->is_revoked = true;
}

static void decide(LocalScheduler *local, Range batch, TaskState verdict) {
    if (local->backup.first == batch.first) local->backup = (Range){0};
    EACH_TASK(local) {
        if (!is_undecided(task) || task->items.first != batch.first) continue;
        task->state = verdict;
        task->cut = true;
    }
}

static void finish(LocalScheduler *local, bool is_early) {
    if (local->finished) return;
    local->finished = true;
    local->is_stopped = is_early;
    EACH_TASK(local) {
        if (is_undecided(task)) task->state = TASK_DROPPED;
        task->cut = true;
    }
}

void local_stop(LocalScheduler *local) {
    if (!local->finished) send(local, MESSAGE_STOP, (Range){0});
    finish(local, true);
}

void local_receive(LocalScheduler *local, const Message *message) {
    switch (message->kind) {
    case MESSAGE_LEASE:
        local->lease = message->range;
        local->has_asked = local->is_revoked = false;
        break;
    case MESSAGE_BACKUP:
        local->backup = message->range;
        local->has_asked = false;
        break;
    case MESSAGE_REVOKE: release_lease(local); break;
    case MESSAGE_GRANT: decide(local, message->range, TASK_OWN); break;
    case MESSAGE_DROP: decide(local, message->range, TASK_DROPPED); break;
    default:
        finish(local, message->kind == MESSAGE_HALT);
        send(local, MESSAGE_GOODBYE, (Range){0});
        local->has_left = true;
    }
}

static void report_stragglers(LocalScheduler *local, double now) {
    EACH_TASK(local) {
        const bool is_backup = task->state == TASK_SPECULATIVE;
        if (!is_backup && !(task->state == TASK_OWN && local->is_revoked)) continue;
        if (task->has_run || task->is_reported || task->split_at > 0 || now < task->start + SLOW_SECONDS)
            continue;
        task->state = TASK_SPECULATIVE;
        task->is_reported = true;
        send(local, is_backup ? MESSAGE_BACKUP_STRAGGLING : MESSAGE_STRAGGLING, task->items);
    }
}

void local_split(LocalScheduler *local, double older_than, double now) {
    EACH_TASK(local) {
        if (task->state == TASK_OWN && !task->has_run && task->split_at == 0 && task->start < older_than &&
            range_size(task->items) > 1 && !task->split_failed)
            task->split_at = now;
    }
}

bool local_is_splitting(const LocalScheduler *local, double now) {
    EACH_TASK(local) {
        if (task->split_at > 0 && now < task->split_at + LONGEST_SPLIT_SECONDS) return true;
    }
    return false;
}

static void toggle_cuts(LocalScheduler *local, double now) {
    EACH_TASK(local) {
        if (task->split_at > 0) task->cut = fmod(now - task->split_at, 2 * TOGGLE_SECONDS) < TOGGLE_SECONDS;
    }
}

void local_tick(LocalScheduler *local, double now) {
    if (!local->finished) {
        report_stragglers(local, now);
        toggle_cuts(local, now);
    }
    if (now < local->last_report + REPORT_SECONDS) return;
    local->last_report = now;
    send(local, MESSAGE_STATUS, (Range){0});
}

bool local_start(LocalScheduler *local, Task *task, double now) {
    if (range_size(task->rest)) {
        task->items = task->rest;
        task->state = TASK_OWN;
        task->rest = (Range){0};
    } else if (range_size(local->lease)) {
        task->items = last_task(local->schedule, local->lease, local->chunk_size);
        task->state = TASK_OWN;
        local->lease.end = task->items.first;
    } else if (range_size(local->backup)) {
        task->items = local->backup;
        task->state = TASK_SPECULATIVE;
        local->backup = (Range){0};
    } else {
        if (!local->has_asked) send(local, MESSAGE_REQUEST, (Range){0, local->chunk_size});
        local->has_asked = true;
        return false;
    }
    task->start = now;
    task->cut = task->has_run = task->is_reported = false;
    return true;
}

void local_ran(LocalScheduler *local, Task *task, uint64_t end, double now) {
    task->has_run = true;
    task->split_failed = task->split_at > 0 && end == task->items.first;
    if (task->state == TASK_SPECULATIVE) {
        task->state = TASK_CLAIMED;
        send(local, MESSAGE_CLAIM, task->items);
    } else if (end < task->items.end) {
        if (!local->finished && task->state == TASK_OWN) task->rest = (Range){end, task->items.end};
        task->items.end = end;
        const bool is_slight = local->finished && local->folded && now < task->start + WORTH_KEEPING_SECONDS;
        if (!range_size(task->items) || is_slight) task->state = TASK_DROPPED;
    }
}

void local_end(LocalScheduler *local, Task *task) {
    if (task->state == TASK_OWN) local->folded += range_size(task->items);
    task->state = TASK_IDLE;
    task->split_at = 0;
    if (local->has_asked) send(local, MESSAGE_STATUS, (Range){0});
}
