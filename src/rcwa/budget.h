/* The memory that a rank's threads share for their solutions, whose sizes are not known beforehand. */
#ifndef TURBID_RCWA_BUDGET_H
#define TURBID_RCWA_BUDGET_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t bytes, taken;
    pthread_mutex_t lock;
    pthread_cond_t returned;
} MemoryBudget;

#define MEMORY_BUDGET(total)                                                                                 \
    { (total), 0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER }

/* Waits until other threads leave room. False if the whole budget is too small. */
static inline bool budget_take(MemoryBudget *budget, uint64_t bytes) {
    if (bytes > budget->bytes) return false;
    pthread_mutex_lock(&budget->lock);
    while (bytes > budget->bytes - budget->taken) pthread_cond_wait(&budget->returned, &budget->lock);
    budget->taken += bytes;
    pthread_mutex_unlock(&budget->lock);
    return true;
}

static inline void budget_return(MemoryBudget *budget, uint64_t bytes) {
    pthread_mutex_lock(&budget->lock);
    budget->taken -= bytes;
    pthread_cond_broadcast(&budget->returned);
    pthread_mutex_unlock(&budget->lock);
}

#endif
