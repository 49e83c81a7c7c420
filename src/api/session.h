/* What turbid_run and turbid_check share: the ranks, the options, and the checked runs. */
#ifndef TURBID_API_SESSION_H
#define TURBID_API_SESSION_H

#include "api/scene.h"

typedef struct {
    TurbidScene *scene;
    Communicator *comm; /* the scene's, or one of this process alone */
    Request request;
} Session;

/* Release it with session_close, unless this fails. The scene is const only to the caller: it keeps the runs
 * that it reads, and the flags of a stop. */
bool session_open(const TurbidScene *scene, Session *session, TurbidError *error);
void session_close(Session *session);
/* On rank 0: gives the scene its runs, refuses options that do not suit them, and warns of what the
 * input has in vain. */
bool session_read_runs(const Session *session, TurbidError *error);
/* The runs to carry out. */
Range session_runs(const Session *session);

#endif
