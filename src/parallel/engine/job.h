/* What the engine runs: numbered items whose integer deposits depend on their numbers alone. */
#ifndef TURBID_PARALLEL_ENGINE_JOB_H
#define TURBID_PARALLEL_ENGINE_JOB_H

#include "base/range.h"
#include "sums/events.h"
#include "sums/sums.h"

#include <stdatomic.h>

typedef struct Job {
    uint64_t counters; /* of one part */
    const void *context;
    /* Runs the items in ascending order into `batch`, and returns the end of those it ran: `items.end`, or
     * less once `*cut` is set. If that stays set for 0.3 s it may give up and return `items.first`, and the
     * batch must then be discarded. Threads call it at once, each with its own batch. It never gets items of
     * two parts. If the batch has a record set, it adds the items' records to that. */
    uint64_t (*run)(const void *context, Range items, Batch *batch, const atomic_bool *cut);
    /* Items come in parts of this many, each with its own counters: see sums_part. 0 for no parts.
     */
    uint64_t part_items;
    uint64_t batch_size;             /* as in a Schedule; the same on all ranks */
    uint64_t chunk_size;             /* how many items a device wants at once, to run in `pieces`; else 0 */
    uint64_t affinity;               /* as in a Schedule */
    Derivation derivation;           /* what `run` leaves undone in a batch of events */
    void (*detach)(struct Job *job); /* for its creator: lets go of the hardware; may be NULL */
} Job;

#endif
