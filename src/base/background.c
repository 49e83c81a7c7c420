#include "base/background.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

enum { POLL_NANOSECONDS = 20000000, SECOND_NANOSECONDS = 1000000000 };

typedef struct TaskThread {
    BackgroundTask task;
    pthread_t thread;
    atomic_bool cut; /* its own, since the caller's may be gone before the task ends */
    atomic_bool has_ended;
    sem_t ending;
    struct TaskThread *next;
} TaskThread;

static void *run_task(void *argument) {
    TaskThread *thread = argument;
    thread->task.run(thread->task.context, &thread->cut);
    thread->has_ended = true;
    sem_post(&thread->ending);
    return NULL;
}

/* NULL if the system has no thread to give. */
static TaskThread *start(BackgroundTask task) {
    TaskThread *thread = calloc(1, sizeof *thread);
    if (!thread) return NULL;
    thread->task = task;
    sem_init(&thread->ending, 0, 0);
    if (pthread_create(&thread->thread, NULL, run_task, thread) == 0) return thread;
    sem_destroy(&thread->ending);
    free(thread);
    return NULL;
}

static void join(TaskThread *thread) {
    pthread_join(thread->thread, NULL);
    sem_destroy(&thread->ending);
    free(thread);
}

static bool ends_soon(TaskThread *thread) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / SECOND_NANOSECONDS;
    until.tv_nsec %= SECOND_NANOSECONDS;
    return sem_clockwait(&thread->ending, CLOCK_MONOTONIC, &until) == 0;
}

static void abandon(Background *background, TaskThread *thread) {
    thread->cut = true;
    thread->next = atomic_exchange(&background->abandoned, thread);
}

bool background_run(Background *background, BackgroundTask task, const atomic_bool *cut) {
    TaskThread *thread = start(task);
    if (!thread) {
        task.run(task.context, cut);
        return true;
    }
    while (!ends_soon(thread))
        if (*cut) {
            abandon(background, thread);
            return false;
        }
    join(thread);
    return true;
}

bool background_is_running(const Background *background) {
    for (const TaskThread *thread = background->abandoned; thread; thread = thread->next)
        if (!thread->has_ended) return true;
    return false;
}

void background_wait(Background *background) {
    for (TaskThread *thread = atomic_exchange(&background->abandoned, NULL), *next; thread; thread = next) {
        const BackgroundTask task = thread->task;
        next = thread->next;
        join(thread);
        task.discard(task.context);
    }
}
