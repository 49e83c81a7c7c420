/* A thread that cuts a job short when its plan must stop, for callers of Job.run that have no messenger. */
#ifndef TURBID_PARALLEL_ENGINE_LOOKOUT_H
#define TURBID_PARALLEL_ENGINE_LOOKOUT_H

#include "parallel/engine/engine.h"

#include <pthread.h>
#include <semaphore.h>

/* Zeroed, it has not started. */
typedef struct {
    atomic_bool cut;
    const EnginePlan *plan;
    double delay;
    pthread_t thread;
    sem_t dismissal;
} Lookout;

/* Sets `cut` so many seconds after the stop. */
bool lookout_start(Lookout *lookout, const EnginePlan *plan, double delay, TurbidError *error);
void lookout_end(Lookout *lookout);

#endif
