/* Plays a run on a simulated cluster, with the real schedulers, liveness and tree in place of the engine's
 * threads and MPI. It fails the test if an item is counted twice or never, or if the run hangs. */
#ifndef TURBID_TEST_SIMULATED_CLUSTER_H
#define TURBID_TEST_SIMULATED_CLUSTER_H

#include "parallel/engine/message.h"

/* Times are in seconds. Rank 0 is never a straggler, and neither dies nor freezes. */
typedef struct {
    uint64_t seed;
    uint32_t ranks, threads;
    Range items;
    double speed, speed_spread; /* items a second on a thread, and the share by which ranks differ from it */
    double delay, message_cost; /* the longest time on the wire; rank 0's time for each message in or out */
    double timeout;             /* of the heartbeat */
    uint32_t stragglers;        /* ranks 1, 2, ... */
    double slowdown;            /* of those */
    uint32_t kills, freezes, stops; /* each at a random rank and time; a stopped run is resumed */
    double longest_freeze;
    double save_interval, salvage_chance; /* that a lost rank's last save can be read */
    double split_after;                   /* as in a Checkpointer; 0 for no splits */
    uint32_t reduce_kills;                /* while the first pass's sums are added */
    double start_seconds;                 /* to start MPI and read the input */
    double spread_seconds,
        merge_seconds; /* to send the scene to one rank; to send the sums to one and add them */
    double fold_seconds, save_seconds; /* of a batch, and of a rank while all save */
    double page_seconds;               /* to touch fresh memory for the sums */
    double write_seconds;
} Scenario;

typedef struct {
    double seconds, ideal_seconds;
    double start_seconds, reduce_seconds, end_seconds; /* parts of `seconds` */
    double efficiency; /* the time that the surviving ranks would need with no overhead, over `seconds` */
    uint64_t messages; /* to and from rank 0, heartbeats included */
    uint64_t sent[MESSAGE_FINISH + 1]; /* by kind */
    uint64_t backup_wins, salvaged_items;
    uint64_t late_messages; /* from ranks that had been given up */
    uint64_t rejoins;       /* of ranks that had missed the end of a pass */
    uint32_t passes, lost;
} SimulatedRun;

SimulatedRun simulate_cluster(const Scenario *scenario);

#endif
