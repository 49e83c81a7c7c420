#include "parallel/engine/scheduler.h"

#include <stdlib.h>

static bool is_present(const Scheduler *scheduler, uint32_t rank) {
    return !scheduler->loads[rank].has_left && !scheduler->loads[rank].is_silent;
}

static void send(Scheduler *scheduler, uint32_t rank, MessageKind kind, Range range) {
    RankLoad *load = &scheduler->loads[rank];
    if (load->has_left) return;
    outbox_put(load->is_silent ? &load->held : &scheduler->outbox,
               (Message){.kind = kind, .rank = rank, .range = range});
    scheduler->out_of_memory |= load->held.out_of_memory;
}

static void add_to_pool(Scheduler *scheduler, Range range) {
    scheduler->out_of_memory |= !range_set_add(&scheduler->pool, range);
    scheduler->pooled += range_size(range);
}

bool scheduler_create(Scheduler *scheduler, Schedule schedule, const RangeSet *items, uint32_t ranks) {
    *scheduler = (Scheduler){.schedule = schedule,
                             .items = range_set_size(items),
                             .loads = calloc(ranks, sizeof(RankLoad)),
                             .ranks = ranks,
                             .present = ranks};
    for (size_t i = 0; i < items->count; i++) add_to_pool(scheduler, items->ranges[i]);
    return scheduler->loads && !scheduler->out_of_memory;
}

void scheduler_free(Scheduler *scheduler) {
    range_set_free(&scheduler->pool);
    for (uint32_t rank = 0; scheduler->loads && rank < scheduler->ranks; rank++)
        outbox_free(&scheduler->loads[rank].held);
    free(scheduler->loads);
    free(scheduler->speculations);
    outbox_free(&scheduler->requests);
    outbox_free(&scheduler->to_revoke);
    outbox_free(&scheduler->outbox);
}

/* Half a fair share of what is left, so that a rank needs few leases however long the run. It comes from
 * the top, which leaves the small batches for the end. A device gets its chunk, up to a fair share of all. */
static void lease(Scheduler *scheduler, uint32_t rank) {
    RankLoad *load = &scheduler->loads[rank];
    const Schedule *schedule = &scheduler->schedule;
    const Range top = scheduler->pool.ranges[scheduler->pool.count - 1];
    const uint64_t half_share = scheduler->pooled / 2 / scheduler->present,
                   share = (scheduler->items + scheduler->present - 1) / scheduler->present,
                   chunk = load->chunk_size < share ? load->chunk_size : share;
    Range range = last_batches(*schedule, top, chunk > half_share ? chunk : half_share);
    if (schedule->affinity && schedule->affinity <= scheduler->pooled / scheduler->present)
        range = last_batches(*schedule, top,
                             range_size(range) + (range.first - schedule->origin) % schedule->affinity);
    scheduler->out_of_memory |= !range_set_remove(&scheduler->pool, range);
    scheduler->pooled -= range_size(range);
    load->granted += range_size(range);
    send(scheduler, rank, MESSAGE_LEASE, range);
    if (!load->may_hold_more) outbox_put(&scheduler->to_revoke, (Message){.rank = rank});
    load->may_hold_more = true;
}

static void revoke_leases(Scheduler *scheduler) {
    for (Message next; outbox_take(&scheduler->to_revoke, &next);) {
        RankLoad *load = &scheduler->loads[next.rank];
        load->may_hold_more = false;
        if (load->folded < load->granted) send(scheduler, next.rank, MESSAGE_REVOKE, (Range){0});
    }
}

static void set_open(Scheduler *scheduler, Speculation *speculation, bool is_open) {
    scheduler->open_speculations -= speculation->is_open;
    speculation->is_open = is_open && speculation->runner_count < MOST_RUNNERS;
    scheduler->open_speculations += speculation->is_open;
}

static void begin_speculation(Scheduler *scheduler, const Message *report) {
    Speculation *grown =
        reallocarray(scheduler->speculations, scheduler->speculation_count + 1, sizeof *grown);
    scheduler->out_of_memory |= !grown;
    if (!grown) return;
    scheduler->speculations = grown;
    Speculation *speculation = &grown[scheduler->speculation_count++];
    *speculation = (Speculation){.batch = report->range, .runners = {report->rank}, .runner_count = 1};
    set_open(scheduler, speculation, true);
    scheduler->loads[report->rank].granted -= range_size(report->range);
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

static uint32_t *find_runner(Speculation *speculation, uint32_t rank) {
    for (uint32_t i = 0; i < speculation->runner_count; i++)
        if (speculation->runners[i] == rank) return &speculation->runners[i];
    return NULL;
}

static void reopen_speculation(Scheduler *scheduler, Range batch) {
    Speculation *speculation = speculation_for(scheduler, batch);
    if (speculation) set_open(scheduler, speculation, true);
}

static void grant_claim(Scheduler *scheduler, const Message *claim) {
    Speculation *speculation = speculation_for(scheduler, claim->range);
    if (!speculation) return;
    scheduler->loads[claim->rank].granted += range_size(speculation->batch);
    for (uint32_t i = 0; i < speculation->runner_count; i++) {
        const uint32_t runner = speculation->runners[i];
        send(scheduler, runner, runner == claim->rank ? MESSAGE_GRANT : MESSAGE_DROP, speculation->batch);
    }
    end_speculation(scheduler, speculation);
}

/* A slow batch whose runners are all silent wants another. If it can have no more, it is left for the next
 * pass. */
static void replace_silent_runners(Scheduler *scheduler, Speculation *speculation) {
    bool has_runner = false, has_silent = false;
    for (uint32_t i = 0; i < speculation->runner_count; i++)
        *(is_present(scheduler, speculation->runners[i]) ? &has_runner : &has_silent) = true;
    if (has_silent) set_open(scheduler, speculation, true);
    if (has_runner || speculation->is_open) return;
    for (uint32_t i = 0; i < speculation->runner_count; i++)
        send(scheduler, speculation->runners[i], MESSAGE_DROP, speculation->batch);
    scheduler->items -= range_size(speculation->batch);
    end_speculation(scheduler, speculation);
}

static bool assign_backup(Scheduler *scheduler, uint32_t rank) {
    for (size_t i = scheduler->speculation_count; i-- > 0;) {
        Speculation *speculation = &scheduler->speculations[i];
        if (!speculation->is_open || find_runner(speculation, rank)) continue;
        speculation->runners[speculation->runner_count++] = rank;
        set_open(scheduler, speculation, false);
        send(scheduler, rank, MESSAGE_BACKUP, speculation->batch);
        return true;
    }
    return false;
}

static void finish(Scheduler *scheduler, MessageKind last_word) {
    scheduler->finished = true;
    for (uint32_t rank = 0; rank < scheduler->ranks; rank++) send(scheduler, rank, last_word, (Range){0});
}

static void serve(Scheduler *scheduler) {
    Outbox *requests = &scheduler->requests;
    Message request;
    for (size_t turns = requests->count - requests->taken;
         turns && (scheduler->pooled || scheduler->open_speculations) && outbox_take(requests, &request);
         turns--) {
        if (!is_present(scheduler, request.rank))
            scheduler->loads[request.rank].is_asking = true;
        else if (scheduler->pooled)
            lease(scheduler, request.rank);
        else if (!assign_backup(scheduler, request.rank))
            outbox_put(requests, request);
    }
    if (!scheduler->pooled && (scheduler->speculation_count || !outbox_is_empty(requests)))
        revoke_leases(scheduler);
    if (scheduler->folded == scheduler->items) finish(scheduler, MESSAGE_FINISH);
}

void scheduler_regain(Scheduler *scheduler, uint32_t rank) {
    RankLoad *load = &scheduler->loads[rank];
    if (!load->is_silent) return;
    load->is_silent = false;
    scheduler->present++;
    for (Message message; outbox_take(&load->held, &message);) outbox_put(&scheduler->outbox, message);
    if (scheduler->finished) return;
    scheduler->items += load->granted;
    scheduler->folded += load->folded;
    if (load->is_asking) outbox_put(&scheduler->requests, (Message){.kind = MESSAGE_REQUEST, .rank = rank});
    load->is_asking = false;
    serve(scheduler);
}

void scheduler_receive(Scheduler *scheduler, const Message *message) {
    RankLoad *load = &scheduler->loads[message->rank];
    if (load->has_left) return;
    scheduler_regain(scheduler, message->rank);
    load->has_left = message->kind == MESSAGE_GOODBYE;
    scheduler->present -= load->has_left;
    if (scheduler->finished) return;
    scheduler->folded += message->folded - load->folded;
    load->folded = message->folded;
    switch (message->kind) {
    case MESSAGE_REQUEST:
        load->chunk_size = message->range.end;
        outbox_put(&scheduler->requests, *message);
        break;
    case MESSAGE_RELEASE:
        load->granted -= range_size(message->range);
        add_to_pool(scheduler, message->range);
        break;
    case MESSAGE_STRAGGLING: begin_speculation(scheduler, message); break;
    case MESSAGE_BACKUP_STRAGGLING: reopen_speculation(scheduler, message->range); break;
    case MESSAGE_CLAIM: grant_claim(scheduler, message); break;
    case MESSAGE_STOP: finish(scheduler, MESSAGE_HALT); return;
    default: break;
    }
    serve(scheduler);
}

void scheduler_lose(Scheduler *scheduler, uint32_t rank) {
    if (!is_present(scheduler, rank)) return;
    scheduler->loads[rank].is_silent = true;
    scheduler->present--;
    if (scheduler->finished) return;
    scheduler->items -= scheduler->loads[rank].granted;
    scheduler->folded -= scheduler->loads[rank].folded;
    for (size_t i = scheduler->speculation_count; i-- > 0;)
        if (find_runner(&scheduler->speculations[i], rank))
            replace_silent_runners(scheduler, &scheduler->speculations[i]);
    serve(scheduler);
}

bool scheduler_failed(const Scheduler *scheduler) {
    return scheduler->out_of_memory || scheduler->requests.out_of_memory ||
           scheduler->to_revoke.out_of_memory || scheduler->outbox.out_of_memory;
}
