/* How long a back end waits for the photons under way once it is told to stop. After that it gives up its
 * whole batch, since the deposits of half a history cannot be taken out again. */
#ifndef TURBID_BACKEND_COMMON_GRACE_H
#define TURBID_BACKEND_COMMON_GRACE_H

#include "base/clock.h"

#include <stdbool.h>

#define GRACE_SECONDS 0.3

/* Zeroed, it starts at the first question. */
typedef struct {
    double end;
} GracePeriod;

static inline bool grace_has_ended(GracePeriod *grace) {
    const double now = clock_seconds();
    if (grace->end == 0) grace->end = now + GRACE_SECONDS;
    return now > grace->end;
}

#endif
