/* One start of the launcher, watched until nothing of it is left on this machine. */
#ifndef TURBID_CLI_ATTEMPT_H
#define TURBID_CLI_ATTEMPT_H

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* So many attempts in a row may fail without saving anything new. */
enum { MOST_FAILURES = 3 };

/* What lasts from one attempt to the next. */
typedef struct {
    double start_timeout, stall_timeout; /* seconds of silence before rank 0's first line, and after it */
    /* The seconds that a launcher gets for each of these: to pass a signal on, to end after the run has, and
     * to obey SIGTERM. */
    double grace;
    double deadline; /* by clock_seconds; an attempt that has not started by then ends */
    const atomic_uint *stop_signals;
    double first_heard; /* when rank 0 first spoke; 0 until then */
    bool has_begun;     /* some attempt got past the checks of its input and outputs */
    uint64_t runs;      /* those of the input that are finished; their summaries are printed */
    uint64_t resumed;   /* the most items that the next run has been seen to resume */
    uint32_t failures;  /* since one of those two rose */
    char *unfinished;   /* the latest summary of that run; NULL for none */
} Supervision;

typedef enum {
    ENDING_STATUS,    /* the run has ended with a status of its own */
    ENDING_LOCKED,    /* another run holds the checkpoint */
    ENDING_LOST,      /* the launcher ended, or ended the run, before that */
    ENDING_UNSTARTED, /* rank 0 never spoke */
    ENDING_STALLED,   /* it fell silent */
    ENDING_CALLED_OFF /* for a stop that it did not heed, or for too many failures */
} Ending;

typedef struct {
    Ending ending;
    int status;       /* the run's with ENDING_STATUS, and the launcher's with ENDING_LOST */
    bool has_resumed; /* only the next attempt can tell whether this one saved anything */
} Outcome;

bool attempt_run(Supervision *supervision, char *const *words, Outcome *outcome, TurbidError *error);

#endif
