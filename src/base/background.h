/* Runs work that cannot be interrupted, such as a call of LAPACK, so that its caller can still stop at once.
 */
#ifndef TURBID_BASE_BACKGROUND_H
#define TURBID_BASE_BACKGROUND_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    void *context;
    void (*run)(void *context, const atomic_bool *cut); /* ends as soon as it can once `*cut` is set */
    void (*discard)(void *context);                     /* frees the context of a task that was abandoned */
} BackgroundTask;

/* The tasks that their callers have abandoned. Zeroed, it is empty. Its owner ends it with background_wait.
 */
typedef struct {
    _Atomic(struct TaskThread *) abandoned;
} Background;

/* Runs the task on a thread of its own, and returns true when it has ended. If `*cut` is set first, it leaves
 * the task and its context to `background`, and returns false. Threads may call it at once. */
bool background_run(Background *background, BackgroundTask task, const atomic_bool *cut);
/* Whether background_wait would have to wait. */
bool background_is_running(const Background *background);
/* Waits for the abandoned tasks, and discards them. */
void background_wait(Background *background);

#endif
