/* The counters that are sums of others, filled in once for a batch in place of once for each deposit. */
#ifndef TURBID_BACKEND_COMMON_DERIVE_H
#define TURBID_BACKEND_COMMON_DERIVE_H

#include "sums/events.h"
#include "transport/model.h"

/* Those are the tallies that have a parent, the last cell of each tally that has overflow cells, and the rest
 * of each perturbation's balance. */
void derive_tallies(const Model *model, Batch *batch);
/* Only the last of those. */
void complete_balances(const Model *model, Batch *batch);
/* The same as derive_tallies for a batch of events, which that leaves alone. */
Derivation derivation_of(const Model *model);

#endif
