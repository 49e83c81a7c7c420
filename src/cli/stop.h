/* The signals and the deadline that ask a run to save and stop. */
#ifndef TURBID_CLI_STOP_H
#define TURBID_CLI_STOP_H

#include "base/error.h"

#include <turbid/turbid.h>

/* From now on such a signal stops the scene's run. While that has no work to lose, as when the input is read,
 * a thread calls `quit` within a second of the signal or the deadline. */
bool stop_on_signals(void (*quit)(void), TurbidError *error);
/* Takes over the scene, which lasts as long as the process, since a signal can come at any time. */
void stop_watch(TurbidScene *scene);
/* Sets the deadline, in seconds from now. */
void stop_after(double seconds);
/* Whether this rank has had a signal to stop. */
bool stop_is_asked(void);
/* Whether the deadline has passed, or a signal has come other than the SIGTERM with which launchers abort. */
bool stop_is_deliberate(void);
/* For when the command is about to exit with a status of its own. */
void stop_never_quit(void);
/* Whether the scene still has a thread running. */
bool stop_left_threads(void);

#endif
