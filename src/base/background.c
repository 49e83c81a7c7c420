#include "base/background.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

enum { POLL_NANOSECONDS = 20000000, SECOND_NANOSECONDS = 1000000000 };

typedef struct {
    BackgroundTask task;
    atomic_bool is_left;
    atomic_bool
        is_settled; /* set by whichever comes first: the background task's end, or its caller's leaving */
    sem_t ended;
} Trip;

static _Atomic uint32_t left_behind;

static void trip_free(Trip *trip) {
    sem_destroy(&trip->ended);
    free(trip);
}

static void *travel(void *argument) {
    Trip *trip = argument;
    trip->task.run(trip->task.context, &trip->is_left);
    if (!atomic_exchange(&trip->is_settled, true)) {
        sem_post(&trip->ended);
        return NULL;
    }
    trip->task.discard(trip->task.context);
    trip_free(trip);
    left_behind--;
    return NULL;
}

static bool ends_soon(Trip *trip) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / SECOND_NANOSECONDS;
    until.tv_nsec %= SECOND_NANOSECONDS;
    return sem_clockwait(&trip->ended, CLOCK_MONOTONIC, &until) == 0;
}

/* False if the background task has just ended. */
static bool leave(Trip *trip) {
    left_behind++;
    trip->is_left = true;
    if (!atomic_exchange(&trip->is_settled, true)) return true;
    left_behind--;
    return false;
}

bool background_run(BackgroundTask task, const atomic_bool *cut) {
    Trip *trip = malloc(sizeof *trip);
    pthread_t thread;
    if (trip) {
        *trip = (Trip){.task = task};
        sem_init(&trip->ended, 0, 0);
    }
    const bool has_thread = trip && pthread_create(&thread, NULL, travel, trip) == 0;
    if (!has_thread) task.run(task.context, cut);
    while (has_thread && !ends_soon(trip))
        if (*cut && leave(trip)) {
            pthread_detach(thread);
            return false;
        }
    if (has_thread) pthread_join(thread, NULL);
    if (trip) trip_free(trip);
    return true;
}

bool background_is_busy(void) { return left_behind > 0; }
