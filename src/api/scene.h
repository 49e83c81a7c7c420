/* What a TurbidScene holds: an input that can be edited, its options, and the runs that were read from it. */
#ifndef TURBID_API_SCENE_H
#define TURBID_API_SCENE_H

#include "api/request.h"
#include "api/runs.h"

#include <stdatomic.h>
#include <turbid/turbid.h>

struct TurbidScene {
    Input *input;
    char *path;      /* of the input; NULL unless it came from a file */
    Runs runs;       /* empty until the input is read, and after each edit */
    char **options;  /* those of a Request, each once; up to NULL */
    double deadline; /* of this run or the next, by clock_seconds; 0 for none */
    TurbidListener listener;
    Communicator *comm;    /* borrowed; NULL for this process alone */
    Background background; /* calls of LAPACK that the last run did not wait for */
    bool is_in_use;        /* by turbid_run or turbid_check, whose listener may call back */
    atomic_bool must_stop, has_work;
    atomic_uint saves_asked;
};

/* Refuses a call from the scene's own listener, which would free what the run is using. */
bool scene_check_idle(const TurbidScene *scene, TurbidError *error);

#endif
