/* Work that cannot be interrupted, such as a call of LAPACK, on a thread that its caller can leave behind. */
#ifndef TURBID_BASE_BACKGROUND_H
#define TURBID_BASE_BACKGROUND_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    void *context;
    void (*run)(void *context, const atomic_bool *cut); /* ends as soon as it can once `*cut` is set */
    void (*discard)(void *context);                     /* after `run`, if it was left behind */
} BackgroundTask;

/* True once the background task has run. False soon after `*cut` is set: the context is then the background
 * task's. */
bool background_run(BackgroundTask task, const atomic_bool *cut);
/* Whether any that was left behind still runs. What it uses must then be neither freed nor unloaded. */
bool background_is_busy(void);

#endif
