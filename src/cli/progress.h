/* A run's progress on stderr: a bar on a terminal, and in a log plain lines at growing intervals. */
#ifndef TURBID_CLI_PROGRESS_H
#define TURBID_CLI_PROGRESS_H

#include <turbid/turbid.h>

/* Zeroed, it shows nothing. */
typedef struct {
    double start;     /* by clock_seconds */
    double shown;     /* seconds from the start to the last report */
    uint32_t columns; /* of the terminal; 0 for a log */
} Progress;

Progress progress_begin(void);
void progress_update(Progress *progress, const TurbidEvent *event);
/* Clears the bar. */
void progress_end(Progress *progress);

#endif
