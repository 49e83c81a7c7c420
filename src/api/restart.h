/* What a run takes over from an earlier one that was stopped: drawn seeds, importance, and the permission to
 * replace files. */
#ifndef TURBID_API_RESTART_H
#define TURBID_API_RESTART_H

#include "api/paths.h"
#include "api/session.h"
#include "run/overwrites.h"

typedef struct {
    Overwrites overwrites;
    size_t stopped; /* the run that was under way; 0 if none was */
} Restart;

/* On rank 0, while the others take orders as in run/survey.h. Gives each run with a drawn seed the one that
 * is stored for it, and its goals: see run/aim.h. */
bool restart_find(const Session *session, Restart *restart, TurbidError *error);
/* Whether `force` holds for a run. The stopped command has already replaced the outputs of the runs before.
 */
bool restart_forces(const Restart *restart, const Request *request, size_t index);

/* On every rank, also after a failure. The next run of the same input chooses its goals anew. */
void restart_end(Restart *restart, Runs *runs);

#endif
