/* Processes that `turbid supervise` starts, and all that they start in turn on this machine. */
#ifndef TURBID_CLI_CHILD_H
#define TURBID_CLI_CHILD_H

#include "base/error.h"

#include <stddef.h>
#include <sys/types.h>

enum { CHILD_BUFFER_SIZE = 4096 };

typedef struct {
    pid_t pid;
    int output; /* the pipe from its stdout; -1 once no process holds the other end */
    bool has_exited;
    int status; /* then as a shell gives it */
    char buffer[CHILD_BUFFER_SIZE + 1];
    size_t size, taken;
} Child;

/* The child gets a session of its own, so Ctrl-C does not reach it. If the program cannot be run, it says so
 * and exits with status 2. One that `is_mute` has no stdin or stderr. */
bool child_start(Child *child, char *const *words, bool is_mute, TurbidError *error);
/* Waits up to so long for output, and updates `has_exited`. Take all lines before the next call. */
void child_listen(Child *child, int milliseconds);
/* The next line without its newline, or NULL. It lasts until child_listen. */
const char *child_line(Child *child);
/* Sends SIGTERM to its process group. */
void child_terminate(const Child *child);
void child_close(Child *child);

/* Whether any child is running, or any process that one has left behind. */
bool children_live(void);
/* Kills them all and waits for their end. With `spares_saves`, a copy of a rank may finish its shard. */
void children_kill(bool spares_saves);

#endif
