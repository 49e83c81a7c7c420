/* Rank 0's plan for adding up the ranks' data, or for spreading its own, as plain functions of news: no MPI
 * or clock. It pairs any two ranks that are free, so the tree grows in about log2(ranks) steps and around the
 * ranks that are lost. A rank keeps what it has sent, and sends it again if the receiver is lost. */
#ifndef TURBID_PARALLEL_MPI_PLANNER_H
#define TURBID_PARALLEL_MPI_PLANNER_H

#include <stdbool.h>
#include <stdint.h>

/* Any order ends the transfer that its rank is in. */
typedef enum { ORDER_SEND, ORDER_RECEIVE, ORDER_CANCEL, ORDER_END } OrderKind;

typedef struct {
    uint32_t rank, kind, peer;
} Order;

typedef enum {
    NODE_UNSEEN,
    NODE_FREE,
    NODE_NEEDING,
    NODE_SENDING,
    NODE_RECEIVING,
    NODE_MERGED,
    NODE_OUT,
    NODE_STATES
} NodeState;

typedef struct {
    NodeState state;
    bool is_lost;
    uint32_t peer;
    uint32_t first_child, next_sibling; /* the ranks whose data it has added; 0 ends the list */
} TreeNode;

/* A ring of ranks. */
typedef struct {
    uint32_t *ranks, first, count;
} RankQueue;

typedef struct {
    bool spreads;
    uint32_t size;
    TreeNode *nodes;
    uint32_t counts[NODE_STATES];
    RankQueue free, needing;
} Planner;

/* False when memory runs out. Free it in either case. */
bool planner_create(Planner *planner, uint32_t size, bool spreads);
void planner_free(Planner *planner);

/* A rank other than 0 is ready. */
void planner_join(Planner *planner, uint32_t rank);
/* A receiver has all of the data, or has taken none of it. It says so once for each ORDER_RECEIVE. */
void planner_report(Planner *planner, uint32_t receiver, bool has_all);
/* For good. True if `cancel` is then to be sent. */
bool planner_lose(Planner *planner, uint32_t rank, Order *cancel);
/* The next transfer; false if none can start. */
bool planner_pair(Planner *planner, uint32_t *sender, uint32_t *receiver);
bool planner_is_done(const Planner *planner);

#endif
