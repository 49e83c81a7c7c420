/* What a run with importance aims at: its goals and its map, as results name and compare them. */
#ifndef TURBID_RESULT_AIM_H
#define TURBID_RESULT_AIM_H

#include "base/text.h"
#include "result/problem.h"

/* A hash of all that steers the photons. */
void map_digest(const ImportanceMap *map, char digest[DIGEST_SIZE]);
/* The axis of a tally that measures the same. */
AxisKind map_axis_kind(const ImportanceMap *map, MapAxis axis);

/* Their names, or "none". */
Text goal_names(const Scene *scene);
bool scenes_have_same_goals(const Scene *one, const Scene *other);
/* True also if either has yet to get its map. */
bool scenes_have_same_map(const Scene *one, const Scene *other);
/* As problem_is_same, but for the goals and the map. */
bool scenes_are_same_but_for_aim(const Scene *one, const Scene *other);

/* Refuses a file's problem that differs from ours in its importance alone, and says how. */
bool aim_check(Problem problem, Problem stored, const char *path, TurbidError *error);

#endif
