#include "support/simulated_cluster.h"

#include "parallel/engine/local_scheduler.h"
#include "parallel/engine/scheduler.h"
#include "parallel/mpi/liveness.h"
#include "support/random.h"
#include "support/simulated_events.h"
#include "support/simulated_tree.h"
#include "support/suite.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Check's own assertions write to a file each time they pass. */
#define REQUIRE(cluster, condition)                                                                          \
    if (!(condition)) ck_abort_msg("seed %" PRIu64 ": not %s", (cluster)->scenario->seed, #condition)

enum { MOST_THREADS = 4, HEARTBEATS_PER_TIMEOUT = 8 };
/* Collective calls, of two messages for each rank, rounded up from the 44 of a run in voxels. */
enum { ROUNDS_TO_START = 40, ROUNDS_IN_PASS = 10, ROUNDS_TO_SALVAGE = 12, ROUNDS_TO_END = 6 };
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
    enum { WAITING, RUNNING, DECIDING, FOLDING, SAVING } phase;
    double until; /* when the running or folding ends */
    uint64_t end; /* of the items that it will then have run */
    bool is_backup;
} Thread;

typedef struct {
    LocalScheduler local;
    Thread threads[MOST_THREADS];
    uint32_t pass; /* that it is in, from 1 */
    RangeSet held, saved;
    double speed, wakes; /* INFINITY once dead */
    double next_tick, next_heartbeat, next_save;
    double last_arrival[2]; /* from and at rank 0 */
} Node;

typedef struct {
    const Scenario *scenario;
    TestRandom random;
    EventQueue queue;
    double now, root_is_free;
    Node *nodes;
    Scheduler scheduler;
    Liveness liveness;
    uint64_t changes_seen;
    uint32_t pass;
    bool *takes_part, *is_killed; /* in a tree */
    Range *accumulator;           /* a plain list, so that an item can be in it twice */
    size_t accumulator_count, accumulator_capacity;
    RangeSet missing;
    SimulatedRun outcome;
} Cluster;

static void plan(Cluster *cluster, uint32_t kind, uint32_t rank, double time) {
    event_queue_add(&cluster->queue, (Event){.time = time, .kind = kind, .rank = rank});
}

static double delay(Cluster *cluster) {
    return random_between(&cluster->random, 0, cluster->scenario->delay);
}

/* Rank 0 handles one message at a time. Returns when it is done with these. */
static double occupy_root(Cluster *cluster, uint32_t messages) {
    cluster->outcome.messages += messages;
    cluster->root_is_free =
        fmax(cluster->root_is_free, cluster->now) + messages * cluster->scenario->message_cost;
    return cluster->root_is_free;
}

static void post(Cluster *cluster, Outbox *outbox) {
    for (Message message; outbox_take(outbox, &message);) {
        const bool inward = is_for_scheduler(&message);
        double *arrival = &cluster->nodes[message.rank].last_arrival[inward];
        *arrival = fmax(*arrival, (inward ? cluster->now : occupy_root(cluster, 1)) + delay(cluster));
        cluster->outcome.sent[message.kind]++;
        event_queue_add(&cluster->queue, (Event){*arrival, 0, EVENT_MESSAGE, inward ? 0 : message.rank,
                                                 message, cluster->pass});
    }
}

static void enter_phase(Cluster *cluster, Node *node, Thread *thread, uint32_t phase, double seconds) {
    thread->phase = phase;
    thread->until = cluster->now + seconds;
    plan(cluster, EVENT_WORK, node->local.rank, thread->until);
}

static void end_batch(Cluster *cluster, Node *node, Thread *thread, Task *task) {
    if (task->state == TASK_OWN) {
        REQUIRE(cluster, !range_set_overlap(&node->held, task->items));
        REQUIRE(cluster, range_set_add(&node->held, task->items));
        cluster->outcome.backup_wins += thread->is_backup;
    }
    local_end(&node->local, task);
    thread->phase = WAITING;
    if (cluster->now < node->next_save) return;
    const Scenario *scenario = cluster->scenario;
    node->next_save = cluster->now + fmax(scenario->save_interval, 200 * scenario->save_seconds);
    if (scenario->save_seconds > 0) enter_phase(cluster, node, thread, SAVING, scenario->save_seconds);
    for (size_t i = 0; i < node->held.count; i++)
        REQUIRE(cluster, range_set_add(&node->saved, node->held.ranges[i]));
}

/* As far as worker_run() would get at this moment. */
static void work(Cluster *cluster, Node *node, Thread *thread, Task *task) {
    if (cluster->scenario->split_after > 0 && cluster->now >= node->next_save)
        local_split(&node->local, cluster->now - cluster->scenario->split_after, cluster->now);
    if (thread->phase == RUNNING && task->cut && thread->until > cluster->now + CUT_SECONDS) {
        const uint64_t run = (uint64_t)((cluster->now - task->start) * node->speed);
        thread->end = task->items.first + run;
        enter_phase(cluster, node, thread, RUNNING, CUT_SECONDS);
    }
    if (thread->phase == RUNNING && cluster->now >= thread->until) {
        local_ran(&node->local, task, thread->end, cluster->now);
        thread->phase = DECIDING;
    }
    if (thread->phase == DECIDING && task->state != TASK_CLAIMED)
        enter_phase(cluster, node, thread, FOLDING, fmax(cluster->scenario->fold_seconds, FOLD_SECONDS));
    if (thread->phase == FOLDING && cluster->now >= thread->until) end_batch(cluster, node, thread, task);
    if (thread->phase == SAVING && cluster->now >= thread->until) thread->phase = WAITING;
    if (thread->phase == WAITING && !node->local.finished && local_start(&node->local, task, cluster->now)) {
        thread->end = task->items.end;
        thread->is_backup = task->state == TASK_SPECULATIVE;
        enter_phase(cluster, node, thread, RUNNING, (double)range_size(task->items) / node->speed);
    }
}

static void heartbeat(Cluster *cluster, Node *node) {
    node->next_heartbeat = cluster->now + cluster->scenario->timeout / HEARTBEATS_PER_TIMEOUT;
    if (node->local.rank) plan(cluster, EVENT_HEARTBEAT, node->local.rank, cluster->now + delay(cluster));
}

static void hear_heartbeat(Cluster *cluster, uint32_t from) {
    liveness_hear(&cluster->liveness, from, occupy_root(cluster, 2));
}

/* A rank that was left behind drops what it had, and catches up. */
static void join_pass(Cluster *cluster, Node *node) {
    const Scenario *scenario = cluster->scenario;
    cluster->outcome.rejoins += node->pass + 1 < cluster->pass || node->held.count;
    node->pass = cluster->pass;
    memset(node->threads, 0, sizeof node->threads);
    range_set_free(&node->held);
    range_set_free(&node->saved);
    local_free(&node->local);
    REQUIRE(cluster, local_create(&node->local, (uint32_t)(node - cluster->nodes),
                                  (Schedule){.origin = scenario->items.first}, scenario->threads));
}

static void run_node(Cluster *cluster, Node *node) {
    LocalScheduler *local = &node->local;
    for (uint32_t i = 0; i < local->task_count; i++) work(cluster, node, &node->threads[i], &local->tasks[i]);
    local_tick(local, cluster->now);
    post(cluster, &local->outbox);
    if (cluster->now >= node->next_heartbeat) heartbeat(cluster, node);
    double tick = fmin(node->next_heartbeat, local->last_report + REPORT_SECONDS);
    for (const Task *task = local->tasks; task < local->tasks + local->task_count; task++) {
        const bool may_report =
            task->state == TASK_SPECULATIVE || (task->state == TASK_OWN && local->is_revoked);
        if (may_report && !task->is_reported) tick = fmin(tick, cluster->now + TICK_SECONDS);
    }
    if (node->next_tick > cluster->now && node->next_tick <= tick) return;
    node->next_tick = tick;
    plan(cluster, EVENT_TICK, local->rank, tick);
}

static void notice_losses(Cluster *cluster) {
    const Liveness *liveness = &cluster->liveness;
    for (uint32_t rank = 1; cluster->changes_seen != liveness->changes && rank < cluster->scenario->ranks;
         rank++)
        (liveness_is_silent(liveness, rank) ? scheduler_lose : scheduler_regain)(&cluster->scheduler, rank);
    cluster->changes_seen = liveness->changes;
    post(cluster, &cluster->scheduler.outbox);
}

static void play(Cluster *cluster, Event event) {
    Node *node = &cluster->nodes[event.rank];
    if (event.kind == EVENT_HEARTBEAT) {
        hear_heartbeat(cluster, event.rank);
    } else if (event.kind == EVENT_MESSAGE && is_for_scheduler(&event.message)) {
        occupy_root(cluster, 1);
        if (event.pass != cluster->pass) return;
        cluster->outcome.late_messages += cluster->scheduler.loads[event.message.rank].is_silent;
        liveness_hear(&cluster->liveness, event.message.rank, cluster->now);
        scheduler_receive(&cluster->scheduler, &event.message);
        post(cluster, &cluster->scheduler.outbox);
    } else if (node->wakes > cluster->now) {
        event.time = node->wakes;
        if (node->wakes < INFINITY) event_queue_add(&cluster->queue, event);
    } else if (event.kind == EVENT_KILL) {
        node->wakes = INFINITY;
    } else if (event.kind == EVENT_FREEZE) {
        node->wakes = cluster->now + random_between(&cluster->random, 0, cluster->scenario->longest_freeze);
    } else {
        if (node->pass != cluster->pass) join_pass(cluster, node);
        if (event.kind == EVENT_MESSAGE && event.pass == cluster->pass)
            local_receive(&node->local, &event.message);
        if (event.kind == EVENT_STOP) local_stop(&node->local);
        run_node(cluster, node);
    }
}

/* Whether collect() would have heard from every rank or given it up. */
static bool pass_is_over(const Cluster *cluster) {
    if (cluster->scheduler.present) return false;
    for (uint32_t rank = 0; rank < cluster->scenario->ranks; rank++) {
        const Node *node = &cluster->nodes[rank];
        if (liveness_is_silent(&cluster->liveness, rank)) continue;
        if (node->wakes > cluster->now) return false;
        for (uint32_t i = 0; i < node->local.task_count; i++)
            if (node->threads[i].phase != WAITING) return false;
    }
    return true;
}

static void run_pass(Cluster *cluster, double time_limit) {
    const Scenario *scenario = cluster->scenario;
    REQUIRE(cluster, scheduler_create(&cluster->scheduler, (Schedule){.origin = scenario->items.first},
                                      &cluster->missing, scenario->ranks));
    cluster->changes_seen = 0;
    cluster->pass++;
    notice_losses(cluster);
    for (uint32_t rank = 0; rank < scenario->ranks; rank++)
        plan(cluster, EVENT_WORK, rank, fmax(cluster->now, cluster->root_is_free));
    for (bool is_over = false; !is_over;) {
        const Event event = event_queue_take(&cluster->queue);
        cluster->now = event.time;
        REQUIRE(cluster, cluster->now < time_limit);
        if (event.kind != EVENT_LOOK) {
            play(cluster, event);
            continue;
        }
        liveness_look(&cluster->liveness, cluster->now, scenario->timeout);
        notice_losses(cluster);
        plan(cluster, EVENT_LOOK, 0, cluster->now + LOOK_SECONDS);
        is_over = pass_is_over(cluster);
    }
    REQUIRE(cluster, !scheduler_failed(&cluster->scheduler));
    scheduler_free(&cluster->scheduler);
}

static void enter(Cluster *cluster, const RangeSet *set) {
    if (cluster->accumulator_count + set->count > cluster->accumulator_capacity) {
        cluster->accumulator_capacity = 2 * (cluster->accumulator_count + set->count);
        cluster->accumulator =
            reallocarray(cluster->accumulator, cluster->accumulator_capacity, sizeof(Range));
        if (!cluster->accumulator) abort();
    }
    for (size_t i = 0; i < set->count; i++)
        cluster->accumulator[cluster->accumulator_count++] = set->ranges[i];
}

/* The time of the phases in which no photon runs is counted apart, as it delays every rank alike. */
static double rounds_seconds(const Scenario *scenario, uint32_t rounds) {
    return rounds * (2 * (scenario->ranks - 1) * scenario->message_cost + scenario->delay);
}

static double tree_seconds(Cluster *cluster, bool spreads, double transfer_seconds, uint32_t kills) {
    const Scenario *scenario = cluster->scenario;
    for (uint32_t rank = 0; rank < scenario->ranks; rank++)
        cluster->takes_part[rank] = !liveness_is_silent(&cluster->liveness, rank);
    const TreeScenario tree = {random_bits(&cluster->random),
                               scenario->ranks,
                               spreads,
                               transfer_seconds,
                               scenario->delay,
                               scenario->message_cost,
                               scenario->timeout,
                               kills,
                               spreads ? 0 : scenario->page_seconds};
    return simulate_tree(&tree, cluster->takes_part, cluster->is_killed).seconds;
}

/* What a rank saves after the pass in which it was lost is never read. */
static void collect(Cluster *cluster, double pass_seconds) {
    const Scenario *scenario = cluster->scenario;
    const double reducing = tree_seconds(cluster, false, scenario->merge_seconds,
                                         cluster->pass == 1 ? scenario->reduce_kills : 0);
    cluster->outcome.reduce_seconds += reducing + rounds_seconds(scenario, ROUNDS_IN_PASS);
    double done = 0;
    for (uint32_t rank = 0; rank < scenario->ranks; rank++) {
        Node *node = &cluster->nodes[rank];
        if (cluster->is_killed[rank]) node->wakes = INFINITY;
        if (cluster->is_killed[rank]) liveness_silence(&cluster->liveness, rank);
        if (!cluster->takes_part[rank]) continue;
        enter(cluster, &node->held);
        done += (double)range_set_size(&node->held);
        range_set_free(&node->held);
        range_set_free(&node->saved);
    }
    if (pass_seconds * ((double)range_set_size(&cluster->missing) - done) <= reducing * done) return;
    cluster->outcome.reduce_seconds += reducing + rounds_seconds(scenario, ROUNDS_TO_SALVAGE);
    for (const Node *node = cluster->nodes; node < cluster->nodes + scenario->ranks; node++) {
        if (node->pass != cluster->pass || random_between(&cluster->random, 0, 1) >= scenario->salvage_chance)
            continue;
        enter(cluster, &node->saved);
        cluster->outcome.salvaged_items += range_set_size(&node->saved);
    }
}

static int by_first(const void *a, const void *b) {
    const Range *left = a, *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

static void find_missing(Cluster *cluster) {
    const Range items = cluster->scenario->items;
    if (cluster->accumulator)
        qsort(cluster->accumulator, cluster->accumulator_count, sizeof(Range), by_first);
    range_set_free(&cluster->missing);
    uint64_t counted_to = items.first;
    for (size_t i = 0; cluster->accumulator && i < cluster->accumulator_count; i++) {
        REQUIRE(cluster,
                cluster->accumulator[i].first >= counted_to && cluster->accumulator[i].end <= items.end);
        REQUIRE(cluster,
                range_set_add(&cluster->missing, (Range){counted_to, cluster->accumulator[i].first}));
        counted_to = cluster->accumulator[i].end;
    }
    REQUIRE(cluster, range_set_add(&cluster->missing, (Range){counted_to, items.end}));
}

static double ideal_seconds(const Cluster *cluster) {
    double speed = 0;
    for (uint32_t rank = 0; rank < cluster->scenario->ranks; rank++)
        if (cluster->nodes[rank].wakes < INFINITY) speed += cluster->nodes[rank].speed;
    return (double)range_size(cluster->scenario->items) / (speed * cluster->scenario->threads);
}

static void plan_mishaps(Cluster *cluster, uint32_t kind, uint32_t count, uint32_t first_rank) {
    const uint32_t ranks = cluster->scenario->ranks;
    const double span = 1.1 * ideal_seconds(cluster) + 4 * cluster->scenario->delay;
    for (uint32_t i = 0; i < count && first_rank < ranks; i++) {
        const uint32_t rank = first_rank + (uint32_t)random_below(&cluster->random, ranks - first_rank);
        plan(cluster, kind, rank, random_between(&cluster->random, 0, span));
    }
}

static void set_stage(Cluster *cluster) {
    const Scenario *scenario = cluster->scenario;
    cluster->nodes = calloc(scenario->ranks, sizeof(Node));
    cluster->takes_part = calloc(2 * (size_t)scenario->ranks, sizeof(bool));
    if (!cluster->nodes || !cluster->takes_part) abort();
    cluster->is_killed = cluster->takes_part + scenario->ranks;
    REQUIRE(cluster, scenario->threads <= MOST_THREADS);
    REQUIRE(cluster, liveness_create(&cluster->liveness, 1, scenario->ranks, 0));
    for (uint32_t rank = 0; rank < scenario->ranks; rank++) {
        Node *node = &cluster->nodes[rank];
        node->speed =
            scenario->speed * (1 + scenario->speed_spread * random_between(&cluster->random, -1, 1));
        if (rank && rank <= scenario->stragglers) node->speed /= scenario->slowdown;
        node->next_save = scenario->save_interval;
    }
    plan(cluster, EVENT_LOOK, 0, 0);
    plan_mishaps(cluster, EVENT_KILL, scenario->kills, 1);
    plan_mishaps(cluster, EVENT_FREEZE, scenario->freezes, 1);
    plan_mishaps(cluster, EVENT_STOP, scenario->stops, 0);
}

static void clear_stage(Cluster *cluster) {
    for (Node *node = cluster->nodes; node < cluster->nodes + cluster->scenario->ranks; node++) {
        local_free(&node->local);
        range_set_free(&node->held);
        range_set_free(&node->saved);
    }
    liveness_free(&cluster->liveness);
    range_set_free(&cluster->missing);
    free(cluster->nodes);
    free(cluster->takes_part);
    free(cluster->accumulator);
    free(cluster->queue.events);
}

SimulatedRun simulate_cluster(const Scenario *scenario) {
    Cluster cluster = {.scenario = scenario, .random = {.seed = scenario->seed}};
    SimulatedRun *run = &cluster.outcome;
    set_stage(&cluster);
    run->start_seconds = scenario->start_seconds + rounds_seconds(scenario, ROUNDS_TO_START) +
                         tree_seconds(&cluster, true, scenario->spread_seconds, 0);
    for (find_missing(&cluster); cluster.missing.count; find_missing(&cluster)) {
        REQUIRE(&cluster, run->passes <= cluster.liveness.changes + scenario->stops);
        const double start = cluster.now;
        run_pass(&cluster, 1000 + 100 * ideal_seconds(&cluster) + cluster.now);
        collect(&cluster, cluster.now - start);
        run->passes++;
    }
    run->end_seconds = scenario->write_seconds + rounds_seconds(scenario, ROUNDS_TO_END);
    run->seconds = run->start_seconds + cluster.root_is_free + run->reduce_seconds + run->end_seconds;
    run->ideal_seconds = ideal_seconds(&cluster);
    run->efficiency = run->ideal_seconds / run->seconds;
    run->lost = cluster.liveness.silent_count;
    clear_stage(&cluster);
    return *run;
}
