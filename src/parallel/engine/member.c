#include "parallel/engine/member.h"

#include <math.h>
#include <stdlib.h>

static const double REPORT_SECONDS = 0.5;
/* A batch that has run this long is worth cloning. */
static const double SLOW_SECONDS = 0.25;
/* Part of a batch changes the estimate of the errors, so a stop keeps it only if it was this much work. */
static const double PRECIOUS_SECONDS = 1;
/* A job gives up under a lasting cut, so for a split the cut is set and lifted in turns of this length. */
static const double HEARTBEAT_SECONDS = 0.05;
static const double LONGEST_SPLIT_SECONDS = 2;

static void send(Member *member, MessageKind kind, Range range) {
    if (!member->has_left) outbox_put(&member->outbox, (Message){kind, member->rank, range, member->folded});
}

bool member_create(Member *member, uint32_t rank, Schedule schedule, uint32_t threads) {
    *member = (Member){.rank = rank, .schedule = schedule, .tasks = calloc(threads, sizeof(Task))};
    member->task_count = member->tasks ? threads : 0;
    return member->tasks != NULL;
}

void member_free(Member *member) {
    free(member->tasks);
    outbox_free(&member->outbox);
}

#define EACH_TASK(member)                                                                                    \
    for (Task *task = (member)->tasks; task < (member)->tasks + (member)->task_count; task++)

static bool is_undecided(const Task *task) {
    return task->state == TASK_SPECULATIVE || task->state == TASK_CLAIMED;
}

static void release_lease(Member *member) {
    bool is_busy = false;
    EACH_TASK(member) is_busy |= task->state != TASK_IDLE || range_size(task->rest);
    /* A member that gave up a lease it had only just got might never start anything. */
    const Range kept = is_busy || !range_size(member->lease)
                           ? (Range){member->lease.end, member->lease.end}
                           : last_task(member->schedule, member->lease, member->chunk_size);
    if (member->lease.first < kept.first)
        send(member, MESSAGE_RELEASE, (Range){member->lease.first, kept.first});
    member->lease = kept;
    member->is_recalled = true;
}

static void decide(Member *member, Range batch, TaskState verdict) {
    if (member->clone.first == batch.first) member->clone = (Range){0};
    EACH_TASK(member) {
        if (!is_undecided(task) || task->items.first != batch.first) continue;
        task->state = verdict;
        task->cut = true;
    }
}

static void finish(Member *member, bool is_early) {
    if (member->finished) return;
    member->finished = true;
    member->is_stopped = is_early;
    EACH_TASK(member) {
        if (is_undecided(task)) task->state = TASK_DROPPED;
        task->cut = true;
    }
}

void member_stop(Member *member) {
    if (!member->finished) send(member, MESSAGE_STOP, (Range){0});
    finish(member, true);
}

void member_receive(Member *member, const Message *message) {
    switch (message->kind) {
    case MESSAGE_LEASE:
        member->lease = message->range;
        member->has_asked = member->is_recalled = false;
        break;
    case MESSAGE_CLONE:
        member->clone = message->range;
        member->has_asked = false;
        break;
    case MESSAGE_RECALL: release_lease(member); break;
    case MESSAGE_GRANT: decide(member, message->range, TASK_OWN); break;
    case MESSAGE_DROP: decide(member, message->range, TASK_DROPPED); break;
    default:
        finish(member, message->kind == MESSAGE_HALT);
        send(member, MESSAGE_GOODBYE, (Range){0});
        member->has_left = true;
    }
}

static void offer_slow_batches(Member *member, double now) {
    EACH_TASK(member) {
        const bool is_clone = task->state == TASK_SPECULATIVE;
        if (!is_clone && !(task->state == TASK_OWN && member->is_recalled)) continue;
        if (task->has_run || task->is_offered || task->split_at > 0 || now < task->start + SLOW_SECONDS)
            continue;
        task->state = TASK_SPECULATIVE;
        task->is_offered = true;
        send(member, is_clone ? MESSAGE_LAG : MESSAGE_OFFER, task->items);
    }
}

void member_split(Member *member, double older_than, double now) {
    EACH_TASK(member) {
        if (task->state == TASK_OWN && !task->has_run && task->split_at == 0 && task->start < older_than &&
            range_size(task->items) > 1 && !task->was_fruitless)
            task->split_at = now;
    }
}

bool member_is_splitting(const Member *member, double now) {
    EACH_TASK(member) {
        if (task->split_at > 0 && now < task->split_at + LONGEST_SPLIT_SECONDS) return true;
    }
    return false;
}

static void heartbeat_cuts(Member *member, double now) {
    EACH_TASK(member) {
        if (task->split_at > 0)
            task->cut = fmod(now - task->split_at, 2 * HEARTBEAT_SECONDS) < HEARTBEAT_SECONDS;
    }
}

void member_tick(Member *member, double now) {
    if (!member->finished) {
        offer_slow_batches(member, now);
        heartbeat_cuts(member, now);
    }
    if (now < member->last_report + REPORT_SECONDS) return;
    member->last_report = now;
    send(member, MESSAGE_STATUS, (Range){0});
}

bool member_start(Member *member, Task *task, double now) {
    if (range_size(task->rest)) {
        task->items = task->rest;
        task->state = TASK_OWN;
        task->rest = (Range){0};
    } else if (range_size(member->lease)) {
        task->items = last_task(member->schedule, member->lease, member->chunk_size);
        task->state = TASK_OWN;
        member->lease.end = task->items.first;
    } else if (range_size(member->clone)) {
        task->items = member->clone;
        task->state = TASK_SPECULATIVE;
        member->clone = (Range){0};
    } else {
        if (!member->has_asked) send(member, MESSAGE_ASK, (Range){0});
        member->has_asked = true;
        return false;
    }
    task->start = now;
    task->cut = task->has_run = task->is_offered = false;
    return true;
}

void member_ran(Member *member, Task *task, uint64_t end, double now) {
    task->has_run = true;
    task->was_fruitless = task->split_at > 0 && end == task->items.first;
    if (task->state == TASK_SPECULATIVE) {
        task->state = TASK_CLAIMED;
        send(member, MESSAGE_CLAIM, task->items);
    } else if (end < task->items.end) {
        if (!member->finished && task->state == TASK_OWN) task->rest = (Range){end, task->items.end};
        task->items.end = end;
        const bool is_slight = member->finished && member->folded && now < task->start + PRECIOUS_SECONDS;
        if (!range_size(task->items) || is_slight) task->state = TASK_DROPPED;
    }
}

void member_end(Member *member, Task *task) {
    if (task->state == TASK_OWN) member->folded += range_size(task->items);
    task->state = TASK_IDLE;
    task->split_at = 0;
    if (member->has_asked) send(member, MESSAGE_STATUS, (Range){0});
}
