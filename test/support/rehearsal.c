#include "support/rehearsal.h"

#include "parallel/engine/local_scheduler.h"
#include "parallel/engine/scheduler.h"
#include "parallel/mpi/liveness.h"
#include "support/agenda.h"
#include "support/random.h"
#include "support/suite.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Check's own assertions write to a file each time they pass. */
#define REQUIRE(stage, condition)                                                                            \
    if (!(condition)) ck_abort_msg("seed %" PRIu64 ": not %s", (stage)->scenario->seed, #condition)

enum { MOST_THREADS = 4, HEARTBEATS_PER_TIMEOUT = 8, MESSAGES_TO_COLLECT = 5 };
enum {
    EVENT_MESSAGE,
    EVENT_HEARTBEAT,
    EVENT_TICK,
    EVENT_WORK,
    EVENT_LOOK,
    EVENT_KILL,
    EVENT_FREEZE,
    EVENT_STOP
};
static const double LOOK_SECONDS = 0.02, FOLD_SECONDS = 1e-3, CUT_SECONDS = 1e-3;
/* Ticks that could do nothing are left out: a rank with nothing to offer only reports, this often. */
static const double TICK_SECONDS = 0.05, REPORT_SECONDS = 0.5;

typedef struct {
    enum { WAITING, RUNNING, DECIDING, FOLDING } phase;
    double until; /* when the running or folding ends */
    uint64_t end; /* of the items that it will then have run */
    bool is_backup;
} Thread;

typedef struct {
    LocalScheduler local;
    Thread threads[MOST_THREADS];
    Liveness root;
    RangeSet held, saved;
    double speed, wakes; /* INFINITY once dead */
    double next_tick, next_heartbeat, next_save;
    double last_arrival[2]; /* from and at rank 0 */
} Node;

typedef struct {
    const Scenario *scenario;
    TestRandom random;
    Agenda agenda;
    double now, root_is_free;
    Node *nodes;
    Scheduler scheduler;
    Liveness liveness;
    uint32_t losses_seen;
    Range *accumulator; /* a plain list, so that an item can be in it twice */
    size_t accumulator_count, accumulator_capacity;
    RangeSet missing;
    Rehearsal outcome;
} Stage;

static void plan(Stage *stage, uint32_t kind, uint32_t rank, double time) {
    agenda_add(&stage->agenda, (Event){.time = time, .kind = kind, .rank = rank});
}

static double delay(Stage *stage) { return random_between(&stage->random, 0, stage->scenario->delay); }

/* Rank 0 handles one message at a time. Returns when it is done with these. */
static double occupy_root(Stage *stage, uint32_t messages) {
    stage->outcome.messages += messages;
    stage->root_is_free = fmax(stage->root_is_free, stage->now) + messages * stage->scenario->message_cost;
    return stage->root_is_free;
}

static void post(Stage *stage, Outbox *outbox) {
    for (Message message; outbox_take(outbox, &message);) {
        const bool inward = is_for_scheduler(&message);
        double *arrival = &stage->nodes[message.rank].last_arrival[inward];
        *arrival = fmax(*arrival, (inward ? stage->now : occupy_root(stage, 1)) + delay(stage));
        stage->outcome.sent[message.kind]++;
        agenda_add(&stage->agenda, (Event){*arrival, 0, EVENT_MESSAGE, inward ? 0 : message.rank, message});
    }
}

static void enter_phase(Stage *stage, Node *node, Thread *thread, uint32_t phase, double seconds) {
    thread->phase = phase;
    thread->until = stage->now + seconds;
    plan(stage, EVENT_WORK, node->local.rank, thread->until);
}

static void end_batch(Stage *stage, Node *node, Thread *thread, Task *task) {
    if (task->state == TASK_OWN) {
        REQUIRE(stage, !range_set_overlap(&node->held, task->items));
        REQUIRE(stage, range_set_add(&node->held, task->items));
        stage->outcome.backup_wins += thread->is_backup;
    }
    local_end(&node->local, task);
    thread->phase = WAITING;
    if (stage->now < node->next_save) return;
    node->next_save = stage->now + stage->scenario->save_interval;
    for (size_t i = 0; i < node->held.count; i++)
        REQUIRE(stage, range_set_add(&node->saved, node->held.ranges[i]));
}

/* As far as worker_run() would get at this moment. */
static void work(Stage *stage, Node *node, Thread *thread, Task *task) {
    if (stage->scenario->split_after > 0 && stage->now >= node->next_save)
        local_split(&node->local, stage->now - stage->scenario->split_after, stage->now);
    if (thread->phase == RUNNING && task->cut && thread->until > stage->now + CUT_SECONDS) {
        const uint64_t run = (uint64_t)((stage->now - task->start) * node->speed);
        thread->end = task->items.first + run;
        enter_phase(stage, node, thread, RUNNING, CUT_SECONDS);
    }
    if (thread->phase == RUNNING && stage->now >= thread->until) {
        local_ran(&node->local, task, thread->end, stage->now);
        thread->phase = DECIDING;
    }
    if (thread->phase == DECIDING && task->state != TASK_CLAIMED)
        enter_phase(stage, node, thread, FOLDING, FOLD_SECONDS);
    if (thread->phase == FOLDING && stage->now >= thread->until) end_batch(stage, node, thread, task);
    if (thread->phase == WAITING && !node->local.finished && local_start(&node->local, task, stage->now)) {
        thread->end = task->items.end;
        thread->is_backup = task->state == TASK_SPECULATIVE;
        enter_phase(stage, node, thread, RUNNING, (double)range_size(task->items) / node->speed);
    }
}

static void heartbeat(Stage *stage, Node *node) {
    liveness_look(&node->root, stage->now, stage->scenario->timeout);
    if (liveness_is_lost(&node->root, 0)) node->wakes = INFINITY;
    node->next_heartbeat = stage->now + stage->scenario->timeout / HEARTBEATS_PER_TIMEOUT;
    if (node->local.rank) plan(stage, EVENT_HEARTBEAT, node->local.rank, stage->now + delay(stage));
}

static void hear_heartbeat(Stage *stage, uint32_t from) {
    liveness_hear(&stage->liveness, from, occupy_root(stage, 1));
    if (!liveness_is_lost(&stage->liveness, from))
        liveness_hear(&stage->nodes[from].root, 0, occupy_root(stage, 1) + delay(stage));
}

static void run_node(Stage *stage, Node *node) {
    LocalScheduler *local = &node->local;
    for (uint32_t i = 0; i < local->task_count; i++) work(stage, node, &node->threads[i], &local->tasks[i]);
    local_tick(local, stage->now);
    post(stage, &local->outbox);
    if (stage->now >= node->next_heartbeat) heartbeat(stage, node);
    double tick = fmin(node->next_heartbeat, local->last_report + REPORT_SECONDS);
    for (const Task *task = local->tasks; task < local->tasks + local->task_count; task++) {
        const bool may_report =
            task->state == TASK_SPECULATIVE || (task->state == TASK_OWN && local->is_revoked);
        if (may_report && !task->is_reported) tick = fmin(tick, stage->now + TICK_SECONDS);
    }
    if (node->next_tick > stage->now && node->next_tick <= tick) return;
    node->next_tick = tick;
    plan(stage, EVENT_TICK, local->rank, tick);
}

static void notice_losses(Stage *stage) {
    while (stage->losses_seen < stage->liveness.lost_count)
        scheduler_lose(&stage->scheduler, stage->liveness.lost[stage->losses_seen++]);
    post(stage, &stage->scheduler.outbox);
}

static void play(Stage *stage, Event event) {
    Node *node = &stage->nodes[event.rank];
    if (event.kind == EVENT_HEARTBEAT) {
        hear_heartbeat(stage, event.rank);
    } else if (event.kind == EVENT_MESSAGE && is_for_scheduler(&event.message)) {
        occupy_root(stage, 1);
        stage->outcome.late_messages += liveness_is_lost(&stage->liveness, event.message.rank);
        scheduler_receive(&stage->scheduler, &event.message);
        post(stage, &stage->scheduler.outbox);
    } else if (node->wakes > stage->now) {
        event.time = node->wakes;
        if (node->wakes < INFINITY) agenda_add(&stage->agenda, event);
    } else if (event.kind == EVENT_KILL) {
        node->wakes = INFINITY;
    } else if (event.kind == EVENT_FREEZE) {
        node->wakes = stage->now + random_between(&stage->random, 0, stage->scenario->longest_freeze);
    } else {
        if (event.kind == EVENT_MESSAGE) local_receive(&node->local, &event.message);
        if (event.kind == EVENT_STOP) local_stop(&node->local);
        run_node(stage, node);
    }
}

/* Whether collect() would have heard from every rank or given it up. */
static bool pass_is_over(const Stage *stage) {
    if (stage->scheduler.present) return false;
    for (uint32_t rank = 0; rank < stage->scenario->ranks; rank++) {
        const Node *node = &stage->nodes[rank];
        if (liveness_is_lost(&stage->liveness, rank)) continue;
        if (node->wakes > stage->now) return false;
        for (uint32_t i = 0; i < node->local.task_count; i++)
            if (node->threads[i].phase != WAITING) return false;
    }
    return true;
}

static void run_pass(Stage *stage, double time_limit) {
    const Scenario *scenario = stage->scenario;
    REQUIRE(stage, scheduler_create(&stage->scheduler, (Schedule){.origin = scenario->items.first},
                                    &stage->missing, scenario->ranks));
    stage->losses_seen = 0;
    notice_losses(stage);
    for (uint32_t rank = 0; rank < scenario->ranks; rank++) {
        if (liveness_is_lost(&stage->liveness, rank)) continue;
        local_free(&stage->nodes[rank].local);
        REQUIRE(stage, local_create(&stage->nodes[rank].local, rank,
                                    (Schedule){.origin = scenario->items.first}, scenario->threads));
        plan(stage, EVENT_WORK, rank, fmax(stage->now, stage->root_is_free));
    }
    for (bool is_over = false; !is_over;) {
        const Event event = agenda_take(&stage->agenda);
        stage->now = event.time;
        REQUIRE(stage, stage->now < time_limit);
        if (event.kind != EVENT_LOOK) {
            play(stage, event);
            continue;
        }
        liveness_look(&stage->liveness, stage->now, scenario->timeout);
        notice_losses(stage);
        plan(stage, EVENT_LOOK, 0, stage->now + LOOK_SECONDS);
        is_over = pass_is_over(stage);
    }
    REQUIRE(stage, !scheduler_failed(&stage->scheduler));
    scheduler_free(&stage->scheduler);
}

static void enter(Stage *stage, const RangeSet *set) {
    if (stage->accumulator_count + set->count > stage->accumulator_capacity) {
        stage->accumulator_capacity = 2 * (stage->accumulator_count + set->count);
        stage->accumulator = reallocarray(stage->accumulator, stage->accumulator_capacity, sizeof(Range));
        if (!stage->accumulator) abort();
    }
    for (size_t i = 0; i < set->count; i++) stage->accumulator[stage->accumulator_count++] = set->ranges[i];
}

/* What a rank saves after the pass in which it was lost is never read. */
static void collect(Stage *stage, uint32_t lost_before) {
    for (uint32_t i = lost_before; i < stage->liveness.lost_count; i++) {
        const RangeSet *saved = &stage->nodes[stage->liveness.lost[i]].saved;
        if (random_between(&stage->random, 0, 1) >= stage->scenario->salvage_chance) continue;
        enter(stage, saved);
        stage->outcome.salvaged_items += range_set_size(saved);
    }
    for (uint32_t rank = 0; rank < stage->scenario->ranks; rank++) {
        if (liveness_is_lost(&stage->liveness, rank)) continue;
        enter(stage, &stage->nodes[rank].held);
        range_set_free(&stage->nodes[rank].held);
        range_set_free(&stage->nodes[rank].saved);
        occupy_root(stage, MESSAGES_TO_COLLECT);
    }
}

static int by_first(const void *a, const void *b) {
    const Range *left = a, *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

static void find_missing(Stage *stage) {
    const Range items = stage->scenario->items;
    if (stage->accumulator) qsort(stage->accumulator, stage->accumulator_count, sizeof(Range), by_first);
    range_set_free(&stage->missing);
    uint64_t counted_to = items.first;
    for (size_t i = 0; stage->accumulator && i < stage->accumulator_count; i++) {
        REQUIRE(stage, stage->accumulator[i].first >= counted_to && stage->accumulator[i].end <= items.end);
        REQUIRE(stage, range_set_add(&stage->missing, (Range){counted_to, stage->accumulator[i].first}));
        counted_to = stage->accumulator[i].end;
    }
    REQUIRE(stage, range_set_add(&stage->missing, (Range){counted_to, items.end}));
}

static double ideal_seconds(const Stage *stage) {
    double speed = 0;
    for (uint32_t rank = 0; rank < stage->scenario->ranks; rank++)
        if (!liveness_is_lost(&stage->liveness, rank)) speed += stage->nodes[rank].speed;
    return (double)range_size(stage->scenario->items) / (speed * stage->scenario->threads);
}

static void plan_mishaps(Stage *stage, uint32_t kind, uint32_t count, uint32_t first_rank) {
    const uint32_t ranks = stage->scenario->ranks;
    const double span = 1.1 * ideal_seconds(stage) + 4 * stage->scenario->delay;
    for (uint32_t i = 0; i < count && first_rank < ranks; i++) {
        const uint32_t rank = first_rank + (uint32_t)random_below(&stage->random, ranks - first_rank);
        plan(stage, kind, rank, random_between(&stage->random, 0, span));
    }
}

static void set_stage(Stage *stage) {
    const Scenario *scenario = stage->scenario;
    stage->nodes = calloc(scenario->ranks, sizeof(Node));
    if (!stage->nodes) abort();
    REQUIRE(stage, scenario->threads <= MOST_THREADS);
    REQUIRE(stage, liveness_create(&stage->liveness, 1, scenario->ranks, 0));
    for (uint32_t rank = 0; rank < scenario->ranks; rank++) {
        Node *node = &stage->nodes[rank];
        node->speed = scenario->speed * (1 + scenario->speed_spread * random_between(&stage->random, -1, 1));
        if (rank && rank <= scenario->stragglers) node->speed /= scenario->slowdown;
        node->next_save = scenario->save_interval;
        REQUIRE(stage, liveness_create(&node->root, rank == 0, 1, 0));
    }
    plan(stage, EVENT_LOOK, 0, 0);
    plan_mishaps(stage, EVENT_KILL, scenario->kills, 1);
    plan_mishaps(stage, EVENT_FREEZE, scenario->freezes, 1);
    plan_mishaps(stage, EVENT_STOP, scenario->stops, 0);
}

static void clear_stage(Stage *stage) {
    for (Node *node = stage->nodes; node < stage->nodes + stage->scenario->ranks; node++) {
        local_free(&node->local);
        liveness_free(&node->root);
        range_set_free(&node->held);
        range_set_free(&node->saved);
    }
    liveness_free(&stage->liveness);
    range_set_free(&stage->missing);
    free(stage->nodes);
    free(stage->accumulator);
    free(stage->agenda.events);
}

Rehearsal rehearse(const Scenario *scenario) {
    Stage stage = {.scenario = scenario, .random = {.seed = scenario->seed}};
    set_stage(&stage);
    for (find_missing(&stage); stage.missing.count; find_missing(&stage)) {
        /* Only a loss or a stop leaves work for another pass. */
        REQUIRE(&stage, stage.outcome.passes <= stage.liveness.lost_count + scenario->stops);
        const uint32_t lost_before = stage.liveness.lost_count;
        run_pass(&stage, 1000 + 100 * ideal_seconds(&stage) + stage.now);
        collect(&stage, lost_before);
        stage.outcome.passes++;
    }
    stage.outcome.seconds = stage.root_is_free;
    stage.outcome.efficiency = ideal_seconds(&stage) / stage.outcome.seconds;
    stage.outcome.lost = stage.liveness.lost_count;
    clear_stage(&stage);
    return stage.outcome;
}
