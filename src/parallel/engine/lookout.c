#include "parallel/engine/lookout.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

static const double LOOK_SECONDS = 0.01;

static void *watch(void *context) {
    Lookout *lookout = context;
    for (double cut_at = INFINITY;;) {
        const double now = clock_seconds();
        if (plan_must_stop(lookout->plan, now)) cut_at = fmin(cut_at, now + lookout->delay);
        if (now >= cut_at) lookout->cut = true;
        const struct timespec until = clock_time(now + LOOK_SECONDS);
        if (sem_clockwait(&lookout->dismissal, CLOCK_MONOTONIC, &until) == 0) return NULL;
    }
}

bool lookout_start(Lookout *lookout, const EnginePlan *plan, double delay, TurbidError *error) {
    lookout->plan = plan;
    lookout->delay = delay;
    sem_init(&lookout->dismissal, 0, 0);
    const int code = pthread_create(&lookout->thread, NULL, watch, lookout);
    if (code) lookout->plan = NULL;
    return !code || fail(error, "cannot start a thread: %s", strerror(code));
}

void lookout_end(Lookout *lookout) {
    if (!lookout->plan) return;
    sem_post(&lookout->dismissal);
    pthread_join(lookout->thread, NULL);
    sem_destroy(&lookout->dismissal);
    lookout->plan = NULL;
}
