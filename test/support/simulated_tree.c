#include "support/simulated_tree.h"

#include "parallel/mpi/planner.h"
#include "support/random.h"
#include "support/simulated_events.h"
#include "support/suite.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define REQUIRE(play, condition)                                                                             \
    if (!(condition)) ck_abort_msg("seed %" PRIu64 ": not %s", (play)->scenario->seed, #condition)

enum { EVENT_JOIN, EVENT_ARRIVE, EVENT_CANCEL, EVENT_REPORT, EVENT_KILL, EVENT_LOSE };

typedef struct {
    RangeSet held; /* the ranks whose data it has */
    uint32_t sender;
    bool has_received;
    uint64_t transfer; /* that it is receiving; 0 for none */
} Node;

typedef struct {
    const TreeScenario *scenario;
    TestRandom random;
    EventQueue queue;
    Planner planner;
    Node *nodes;
    bool *is_killed;
    double now, root_is_free;
    SimulatedTree outcome;
} Play;

static void plan(Play *play, uint32_t kind, uint32_t rank, double time, uint64_t number) {
    event_queue_add(&play->queue, (Event){.time = time, .kind = kind, .rank = rank, .pass = number});
}

static double delay(Play *play) { return random_between(&play->random, 0, play->scenario->delay); }

static double occupy_root(Play *play, uint32_t messages) {
    play->outcome.messages += messages;
    return play->root_is_free = fmax(play->root_is_free, play->now) + messages * play->scenario->message_cost;
}

static void end_transfer(Play *play, uint32_t receiver, bool has_all) {
    Node *into = &play->nodes[receiver];
    const RangeSet *from = &play->nodes[into->sender].held;
    for (size_t i = 0; has_all && i < from->count; i++) {
        REQUIRE(play, !range_set_overlap(&into->held, from->ranges[i]));
        REQUIRE(play, range_set_add(&into->held, from->ranges[i]));
    }
    into->transfer = 0;
    plan(play, EVENT_REPORT, receiver, play->now + delay(play), has_all);
}

static void happen(Play *play, Event event) {
    const Node *node = &play->nodes[event.rank];
    const bool is_current = !play->is_killed[event.rank] && node->transfer && node->transfer == event.pass;
    Order cancel;
    if (event.kind == EVENT_JOIN || event.kind == EVENT_REPORT) occupy_root(play, 1);
    if (event.kind == EVENT_JOIN && !play->is_killed[event.rank]) planner_join(&play->planner, event.rank);
    if (event.kind == EVENT_REPORT) planner_report(&play->planner, event.rank, event.pass);
    if (event.kind == EVENT_CANCEL && is_current) end_transfer(play, event.rank, false);
    /* A sender may die after its last block has left. */
    if (event.kind == EVENT_ARRIVE && is_current &&
        (!play->is_killed[node->sender] || random_below(&play->random, 2)))
        end_transfer(play, event.rank, true);
    if (event.kind == EVENT_KILL) {
        play->is_killed[event.rank] = true;
        plan(play, EVENT_LOSE, event.rank, play->now + play->scenario->timeout, 0);
    }
    if (event.kind == EVENT_LOSE && planner_lose(&play->planner, event.rank, &cancel))
        plan(play, EVENT_CANCEL, cancel.rank, occupy_root(play, 1) + delay(play),
             play->nodes[cancel.rank].transfer);
}

static void run(Play *play) {
    while (!planner_is_done(&play->planner)) {
        REQUIRE(play, play->queue.count);
        const Event event = event_queue_take(&play->queue);
        play->now = event.time;
        happen(play, event);
        for (uint32_t sender, receiver; planner_pair(&play->planner, &sender, &receiver);) {
            Node *node = &play->nodes[receiver];
            const double fresh_pages = node->has_received ? 0 : play->scenario->first_seconds;
            node->has_received = true;
            node->sender = sender;
            node->transfer = ++play->outcome.transfers;
            const double seconds =
                play->scenario->transfer_seconds * random_between(&play->random, 0.75, 1.25);
            plan(play, EVENT_ARRIVE, receiver, occupy_root(play, 2) + delay(play) + fresh_pages + seconds,
                 node->transfer);
        }
    }
}

static void set_stage(Play *play, const bool *takes_part) {
    const TreeScenario *scenario = play->scenario;
    REQUIRE(play, planner_create(&play->planner, scenario->ranks, scenario->spreads));
    for (uint32_t rank = 0; rank < scenario->ranks; rank++) {
        play->is_killed[rank] = false;
        if (!rank || !scenario->spreads)
            REQUIRE(play, range_set_add(&play->nodes[rank].held, (Range){rank, rank + 1}));
        if (rank) plan(play, takes_part[rank] ? EVENT_JOIN : EVENT_LOSE, rank, delay(play), 0);
    }
    const double span = log2(scenario->ranks) * (scenario->transfer_seconds + scenario->delay);
    for (uint32_t i = 0; i < scenario->kills && scenario->ranks > 1; i++)
        plan(play, EVENT_KILL, 1 + (uint32_t)random_below(&play->random, scenario->ranks - 1),
             random_between(&play->random, 0, span), 0);
}

SimulatedTree simulate_tree(const TreeScenario *scenario, bool *takes_part, bool *is_killed) {
    Play play = {scenario, {.seed = scenario->seed}, .nodes = calloc(scenario->ranks, sizeof(Node))};
    if (!play.nodes) abort();
    play.is_killed = is_killed;
    set_stage(&play, takes_part);
    run(&play);
    for (uint32_t rank = 0; rank < scenario->ranks; rank++) {
        const bool has_arrived = scenario->spreads
                                     ? play.nodes[rank].held.count
                                     : range_set_overlap(&play.nodes[0].held, (Range){rank, rank + 1});
        REQUIRE(&play, has_arrived == takes_part[rank] || (takes_part[rank] && is_killed[rank]));
        takes_part[rank] = has_arrived;
    }
    play.outcome.seconds = occupy_root(&play, scenario->ranks - 1); /* the last orders */
    for (uint32_t rank = 0; rank < scenario->ranks; rank++) range_set_free(&play.nodes[rank].held);
    planner_free(&play.planner);
    free(play.nodes);
    free(play.queue.events);
    return play.outcome;
}
