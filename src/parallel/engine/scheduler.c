#include "parallel/engine/scheduler.h"

#include <stdlib.h>

static bool is_present(const Scheduler *scheduler, uint32_t member) {
    return !scheduler->accounts[member].is_absent;
}

static void send(Scheduler *scheduler, uint32_t member, MessageKind kind, Range range) {
    if (is_present(scheduler, member))
        outbox_put(&scheduler->outbox, (Message){.kind = kind, .member = member, .range = range});
}

static void add_to_pool(Scheduler *scheduler, Range range) {
    scheduler->out_of_memory |= !range_set_add(&scheduler->pool, range);
    scheduler->pooled += range_size(range);
}

bool scheduler_create(Scheduler *scheduler, Schedule schedule, const RangeSet *items, uint32_t members) {
    *scheduler = (Scheduler){.schedule = schedule,
                             .items = range_set_size(items),
                             .accounts = calloc(members, sizeof(Account)),
                             .members = members,
                             .present = members};
    for (size_t i = 0; i < items->count; i++) add_to_pool(scheduler, items->ranges[i]);
    return scheduler->accounts && !scheduler->out_of_memory;
}

void scheduler_free(Scheduler *scheduler) {
    range_set_free(&scheduler->pool);
    free(scheduler->accounts);
    free(scheduler->speculations);
    outbox_free(&scheduler->asking);
    outbox_free(&scheduler->to_recall);
    outbox_free(&scheduler->outbox);
}

/* Half a fair share of what is left, so that a member needs few leases however long the run. It comes from
 * the top, which leaves the small batches for the end. */
static void lease(Scheduler *scheduler, uint32_t member) {
    Account *account = &scheduler->accounts[member];
    const Schedule *schedule = &scheduler->schedule;
    const Range top = scheduler->pool.ranges[scheduler->pool.count - 1];
    Range range = last_batches(*schedule, top, scheduler->pooled / 2 / scheduler->present);
    if (schedule->affinity && schedule->affinity <= scheduler->pooled / scheduler->present)
        range = last_batches(*schedule, top,
                             range_size(range) + (range.first - schedule->origin) % schedule->affinity);
    scheduler->out_of_memory |= !range_set_remove(&scheduler->pool, range);
    scheduler->pooled -= range_size(range);
    account->granted += range_size(range);
    send(scheduler, member, MESSAGE_LEASE, range);
    if (!account->may_hold_more) outbox_put(&scheduler->to_recall, (Message){.member = member});
    account->may_hold_more = true;
}

static void recall_leases(Scheduler *scheduler) {
    for (Message next; outbox_take(&scheduler->to_recall, &next);) {
        Account *account = &scheduler->accounts[next.member];
        account->may_hold_more = false;
        if (account->folded < account->granted) send(scheduler, next.member, MESSAGE_RECALL, (Range){0});
    }
}

static void set_open(Scheduler *scheduler, Speculation *speculation, bool is_open) {
    scheduler->open_speculations -= speculation->is_open;
    speculation->is_open = is_open && speculation->runner_count < MOST_RUNNERS;
    scheduler->open_speculations += speculation->is_open;
}

static void begin_speculation(Scheduler *scheduler, const Message *offer) {
    Speculation *grown =
        reallocarray(scheduler->speculations, scheduler->speculation_count + 1, sizeof *grown);
    scheduler->out_of_memory |= !grown;
    if (!grown) return;
    scheduler->speculations = grown;
    Speculation *speculation = &grown[scheduler->speculation_count++];
    *speculation = (Speculation){.batch = offer->range, .runners = {offer->member}, .runner_count = 1};
    set_open(scheduler, speculation, true);
    scheduler->accounts[offer->member].granted -= range_size(offer->range);
}

static void end_speculation(Scheduler *scheduler, Speculation *speculation) {
    set_open(scheduler, speculation, false);
    *speculation = scheduler->speculations[--scheduler->speculation_count];
}

/* NULL once the batch is granted, by when its other runners have been told to drop it. */
static Speculation *speculation_for(Scheduler *scheduler, Range batch) {
    for (size_t i = 0; i < scheduler->speculation_count; i++)
        if (scheduler->speculations[i].batch.first == batch.first) return &scheduler->speculations[i];
    return NULL;
}

static uint32_t *find_runner(Speculation *speculation, uint32_t member) {
    for (uint32_t i = 0; i < speculation->runner_count; i++)
        if (speculation->runners[i] == member) return &speculation->runners[i];
    return NULL;
}

static void reopen_speculation(Scheduler *scheduler, Range batch) {
    Speculation *speculation = speculation_for(scheduler, batch);
    if (speculation) set_open(scheduler, speculation, true);
}

static void settle_claim(Scheduler *scheduler, const Message *claim) {
    Speculation *speculation = speculation_for(scheduler, claim->range);
    if (!speculation) return;
    scheduler->accounts[claim->member].granted += range_size(speculation->batch);
    for (uint32_t i = 0; i < speculation->runner_count; i++) {
        const uint32_t runner = speculation->runners[i];
        send(scheduler, runner, runner == claim->member ? MESSAGE_GRANT : MESSAGE_DROP, speculation->batch);
    }
    end_speculation(scheduler, speculation);
}

static bool clone_for(Scheduler *scheduler, uint32_t member) {
    for (size_t i = scheduler->speculation_count; i-- > 0;) {
        Speculation *speculation = &scheduler->speculations[i];
        if (!speculation->is_open || find_runner(speculation, member)) continue;
        speculation->runners[speculation->runner_count++] = member;
        set_open(scheduler, speculation, false);
        send(scheduler, member, MESSAGE_CLONE, speculation->batch);
        return true;
    }
    return false;
}

static void finish(Scheduler *scheduler, MessageKind last_word) {
    scheduler->finished = true;
    for (uint32_t member = 0; member < scheduler->members; member++)
        send(scheduler, member, last_word, (Range){0});
}

static void serve(Scheduler *scheduler) {
    Outbox *asking = &scheduler->asking;
    Message ask;
    for (size_t turns = asking->count - asking->taken;
         turns && (scheduler->pooled || scheduler->open_speculations) && outbox_take(asking, &ask); turns--) {
        if (!is_present(scheduler, ask.member)) continue;
        if (scheduler->pooled)
            lease(scheduler, ask.member);
        else if (!clone_for(scheduler, ask.member))
            outbox_put(asking, ask);
    }
    if (!scheduler->pooled && (scheduler->speculation_count || !outbox_is_empty(asking)))
        recall_leases(scheduler);
    if (scheduler->folded == scheduler->items) finish(scheduler, MESSAGE_FINISH);
}

static void see_off(Scheduler *scheduler, uint32_t member) {
    scheduler->accounts[member].is_absent = true;
    scheduler->present--;
}

void scheduler_receive(Scheduler *scheduler, const Message *message) {
    if (!is_present(scheduler, message->member)) return;
    if (message->kind == MESSAGE_GOODBYE) see_off(scheduler, message->member);
    if (scheduler->finished) return;
    Account *account = &scheduler->accounts[message->member];
    scheduler->folded += message->folded - account->folded;
    account->folded = message->folded;
    switch (message->kind) {
    case MESSAGE_ASK: outbox_put(&scheduler->asking, *message); break;
    case MESSAGE_RELEASE:
        account->granted -= range_size(message->range);
        add_to_pool(scheduler, message->range);
        break;
    case MESSAGE_OFFER: begin_speculation(scheduler, message); break;
    case MESSAGE_LAG: reopen_speculation(scheduler, message->range); break;
    case MESSAGE_CLAIM: settle_claim(scheduler, message); break;
    case MESSAGE_STOP: finish(scheduler, MESSAGE_HALT); return;
    default: break;
    }
    serve(scheduler);
}

void scheduler_lose(Scheduler *scheduler, uint32_t member) {
    if (!is_present(scheduler, member)) return;
    see_off(scheduler, member);
    if (scheduler->finished) return;
    scheduler->items -= scheduler->accounts[member].granted;
    scheduler->folded -= scheduler->accounts[member].folded;
    for (size_t i = scheduler->speculation_count; i-- > 0;) {
        Speculation *speculation = &scheduler->speculations[i];
        uint32_t *runner = find_runner(speculation, member);
        if (!runner) continue;
        *runner = speculation->runners[--speculation->runner_count];
        set_open(scheduler, speculation, true);
        if (speculation->runner_count) continue;
        scheduler->items -= range_size(speculation->batch);
        end_speculation(scheduler, speculation);
    }
    serve(scheduler);
}

bool scheduler_failed(const Scheduler *scheduler) {
    return scheduler->out_of_memory || scheduler->asking.out_of_memory ||
           scheduler->to_recall.out_of_memory || scheduler->outbox.out_of_memory;
}
