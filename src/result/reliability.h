/* How far the error of a detector or a region can be believed. */
#ifndef TURBID_RESULT_RELIABILITY_H
#define TURBID_RESULT_RELIABILITY_H

#include "tally/score.h"

/* With fewer effective histories, the error is itself too uncertain, and may be small by luck. */
enum { TRUSTED_HISTORIES = 100 };
/* MCNP's limit. Above it a few heavy histories make up the error, and heavier ones may be yet to come. */
#define TRUSTED_VARIANCE_OF_VARIANCE 0.1

/* Here a Goal is any detector or region, aimed at or not. */
Score goal_score(const Scene *scene, const Layout *layout, Goal goal, size_t source);
/* False for a source and a detector that the scene's channels do not pair. No photons are aimed at those. */
bool goal_wants_source(const Scene *scene, Goal goal, size_t source);

/* The sum of the histories' fourth powers over the square of the sum of their squares: the relative variance
 * of the estimated variance, where the mean score is small against the spread. NaN without importance or
 * signal. */
double variance_of_variance(const Scene *scene, const Layout *layout, const Sums *sums, Goal goal,
                            size_t source);

/* Each is true if it holds for any of the separate sources that the goal wants. */
bool has_few_histories(const Scene *scene, const Layout *layout, const Sums *sums, Goal goal);
bool has_heavy_histories(const Scene *scene, const Layout *layout, const Sums *sums, Goal goal);

#endif
