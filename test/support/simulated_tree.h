/* Plays the tree that adds or spreads the ranks' data, with the real planner. It fails the test if a rank's
 * data is counted twice, if that of a surviving rank is left out, or if the tree hangs. */
#ifndef TURBID_TEST_SIMULATED_TREE_H
#define TURBID_TEST_SIMULATED_TREE_H

#include <stdbool.h>
#include <stdint.h>

/* Times are in seconds. */
typedef struct {
    uint64_t seed;
    uint32_t ranks;
    bool spreads;
    double transfer_seconds;    /* on average; each takes up to a quarter more or less */
    double delay, message_cost; /* as in a Scenario */
    double timeout;             /* until rank 0 knows of a death */
    uint32_t kills;             /* each at a random rank other than 0, and at a random time */
    double first_seconds;       /* more, for the fresh pages of a rank's first transfer */
} TreeScenario;

typedef struct {
    double seconds;
    uint64_t transfers, messages;
} SimulatedTree;

/* `takes_part` says which ranks are alive at the start. It is left saying whose data rank 0 has, or who has
 * its data. `is_killed` gets the ranks that died. */
SimulatedTree simulate_tree(const TreeScenario *scenario, bool *takes_part, bool *is_killed);

#endif
