/* The executor for histogram scoring. Every rank has all the counters, and runs ranges of items that the
 * scheduler on rank 0 leases to it. The sums are added up at the end. It survives slow ranks and lost ones.
 */
#ifndef TURBID_PARALLEL_ENGINE_LEASES_H
#define TURBID_PARALLEL_ENGINE_LEASES_H

#include "parallel/engine/collect.h"
#include "parallel/engine/local_scheduler.h"
#include "parallel/engine/scheduler.h"

extern const Executor LEASES;

/* Lock striping: the sums are folded in this many parts, each under its own lock, so that threads seldom
 * wait. */
enum { STRIPES = 64 };

/* What a rank's threads share: the workers run batches, and the calling thread carries messages. */
typedef struct {
    Pass *pass;

    /* Only for the calling thread. */
    Scheduler scheduler;   /* on rank 0 */
    uint64_t items_before; /* done when the pass began */
    uint64_t changes_seen; /* by comm_changes */
    double last_message;   /* the time of the last message other than a status */

    pthread_rwlock_t folding; /* folding takes it to read and a save to write, so saves hold whole batches */
    pthread_mutex_t stripes[STRIPES];
    uint64_t items_saved; /* under `folding` */

    pthread_mutex_t lock;       /* of what follows, and of the accumulator's items */
    pthread_cond_t has_news;    /* the workers wait for it */
    pthread_cond_t has_request; /* the calling thread waits for it */
    LocalScheduler local;
    ThreadSeconds seconds;
    double next_save;
} Leases;

/* In worker.c. Returns once the local scheduler has finished. */
void worker_run(Leases *leases, uint32_t thread);
/* Saves the rank's accumulator. Call it without the lock. */
void leases_save(Leases *leases);

#endif
