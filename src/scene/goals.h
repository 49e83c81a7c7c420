/* The key `importance`: the names of a scene's goals. */
#ifndef TURBID_SCENE_GOALS_H
#define TURBID_SCENE_GOALS_H

#include "config/keys.h"
#include "scene/scene.h"

/* Its owner is the scene, whose detectors, tallies and regions have been read. The goals are kept once each,
 * in the order of their kinds and then of their indices. */
extern const ValueType IMPORTANCE_VALUE;

const char *goal_name(const Scene *scene, Goal goal);
/* With its kind, as in "detectors.far". */
typedef struct {
    char text[16 + NAME_SIZE];
} GoalPath;
GoalPath goal_path(const Scene *scene, Goal goal);

bool scene_has_goal(const Scene *scene, Goal goal);

#endif
