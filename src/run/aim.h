/* Which goals a run has, and where its importance map comes from. */
#ifndef TURBID_RUN_AIM_H
#define TURBID_RUN_AIM_H

#include "run/precision.h"

/* The files that a run may go on from. Either path may be empty. */
typedef struct {
    const char *folder, *result;
    bool is_replaced; /* then only an unfinished run counts */
    bool is_forced;   /* then only one with the goals of a fresh run does */
} EarlierRuns;

/* On rank 0, for the scene of an input. A run goes on as it began, so the scene gets the goals and the map of
 * an earlier run of it. In a fresh run the target's detectors and regions are the goals. Goals that the input
 * gives always stay. */
bool aim_choose(Scene *scene, Target target, EarlierRuns earlier, TurbidError *error);
/* Leaves the scene as its input gave it. */
void aim_forget(Scene *scene);

/* Collective. Gives each rank's scene the map of rank 0, which works it out unless it has one. That of a
 * sweep is the map of its first part. */
bool aim_share_map(Communicator *comm, Scene *scene, TurbidError *error);

#endif
