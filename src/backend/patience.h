/* How long a back end waits for the photons under way, while its cut stays set. After that it gives up its
 * whole batch, since the deposits of half a history cannot be taken out again. */
#ifndef TURBID_BACKEND_PATIENCE_H
#define TURBID_BACKEND_PATIENCE_H

#include "base/clock.h"

#include <stdbool.h>

#define PATIENCE_SECONDS 0.3

/* Zeroed, it starts at the first question. */
typedef struct {
    double end;
} Patience;

static inline bool patience_has_ended(Patience *patience) {
    const double now = clock_seconds();
    if (patience->end == 0) patience->end = now + PATIENCE_SECONDS;
    return now > patience->end;
}

#endif
