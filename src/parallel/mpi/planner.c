#include "parallel/mpi/planner.h"

#include <stdlib.h>

static void set_state(Planner *planner, uint32_t rank, NodeState state) {
    planner->counts[planner->nodes[rank].state]--;
    planner->counts[state]++;
    planner->nodes[rank].state = state;
    RankQueue *queue = state == NODE_FREE ? &planner->free : state == NODE_NEEDING ? &planner->needing : NULL;
    if (queue) queue->ranks[(queue->first + queue->count++) % planner->size] = rank;
}

bool planner_create(Planner *planner, uint32_t size, bool spreads) {
    *planner = (Planner){spreads,
                         size,
                         calloc(size, sizeof(TreeNode)),
                         .counts[NODE_UNSEEN] = size,
                         .free.ranks = calloc(size, sizeof(uint32_t)),
                         .needing.ranks = calloc(size, sizeof(uint32_t))};
    if (!planner->nodes || !planner->free.ranks || !planner->needing.ranks) return false;
    set_state(planner, 0, NODE_FREE);
    return true;
}

void planner_free(Planner *planner) {
    free(planner->nodes);
    free(planner->free.ranks);
    free(planner->needing.ranks);
}

void planner_join(Planner *planner, uint32_t rank) {
    if (planner->nodes[rank].state == NODE_UNSEEN)
        set_state(planner, rank, planner->spreads ? NODE_NEEDING : NODE_FREE);
}

/* Its data is held by nobody else. If it is lost, its children have all of that but its own part. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as lost ranks are nested */
static void release(Planner *planner, uint32_t rank) {
    const TreeNode *node = &planner->nodes[rank];
    set_state(planner, rank, node->is_lost ? NODE_OUT : NODE_FREE);
    for (uint32_t child = node->first_child; node->is_lost && child;
         child = planner->nodes[child].next_sibling)
        release(planner, child);
}

void planner_report(Planner *planner, uint32_t receiver, bool has_all) {
    TreeNode *into = &planner->nodes[receiver];
    if (into->state != NODE_RECEIVING) return;
    const uint32_t sender = into->peer;
    TreeNode *from = &planner->nodes[sender];
    /* Trying the same pair again might never end, so one of them is blamed. */
    if (!has_all) (sender == 0 ? into : from)->is_lost = true;
    if (has_all && !planner->spreads) {
        set_state(planner, sender, NODE_MERGED);
        from->next_sibling = into->first_child;
        into->first_child = sender;
    } else {
        release(planner, sender);
    }
    if (planner->spreads && !has_all && !into->is_lost)
        set_state(planner, receiver, NODE_NEEDING);
    else
        release(planner, receiver);
}

bool planner_lose(Planner *planner, uint32_t rank, Order *cancel) {
    TreeNode *node = &planner->nodes[rank];
    if (node->is_lost) return false;
    node->is_lost = true;
    /* Only the receiver knows whether all has arrived. */
    *cancel = (Order){node->peer, ORDER_CANCEL, rank};
    if (node->state == NODE_SENDING) return true;
    if (node->state == NODE_RECEIVING) release(planner, node->peer);
    if (node->state != NODE_MERGED) release(planner, rank);
    return false;
}

/* A queue may still list ranks that were lost as they waited. */
static uint32_t take_next(const Planner *planner, RankQueue *queue) {
    for (;;) {
        const uint32_t rank = queue->ranks[queue->first];
        queue->first = (queue->first + 1) % planner->size;
        queue->count--;
        if (planner->nodes[rank].state != NODE_OUT) return rank;
    }
}

bool planner_pair(Planner *planner, uint32_t *sender, uint32_t *receiver) {
    const uint32_t *counts = planner->counts;
    if (planner->spreads ? !counts[NODE_FREE] || !counts[NODE_NEEDING] : counts[NODE_FREE] < 2) return false;
    const uint32_t one = take_next(planner, &planner->free);
    const uint32_t other = take_next(planner, planner->spreads ? &planner->needing : &planner->free);
    *receiver = planner->spreads || other < one ? other : one;
    *sender = one + other - *receiver;
    set_state(planner, *sender, NODE_SENDING);
    set_state(planner, *receiver, NODE_RECEIVING);
    planner->nodes[*sender].peer = *receiver;
    planner->nodes[*receiver].peer = *sender;
    return true;
}

bool planner_is_done(const Planner *planner) {
    const uint32_t *counts = planner->counts;
    return !counts[NODE_UNSEEN] && !counts[NODE_NEEDING] && !counts[NODE_RECEIVING] &&
           (planner->spreads || counts[NODE_FREE] == 1);
}
