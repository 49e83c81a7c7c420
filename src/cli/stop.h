/* The signals and the deadline that ask a run to save and stop. */
#ifndef TURBID_CLI_STOP_H
#define TURBID_CLI_STOP_H

#include "base/error.h"

#include <stdatomic.h>

/* From now on such a signal sets the flag. Unless the stop is deferred, a thread calls `quit` within a second
 * of it or of the deadline. So no phase that has nothing to save, such as reading, need look for a stop. */
bool stop_on_signals(void (*quit)(void), TurbidError *error);
/* By clock_seconds. */
void stop_at(double deadline);
const atomic_bool *stop_flag(void);
/* To be set while there is work to lose. Whoever sets it looks for a stop. */
atomic_bool *stop_deferral(void);
/* Counts the signs that the launcher may be about to kill this rank. */
const atomic_uint *stop_alarms(void);

#endif
