/* Where the goals of a scene lie in space and time. */
#ifndef TURBID_IMPORTANCE_GOALS_H
#define TURBID_IMPORTANCE_GOALS_H

#include "importance/box.h"
#include "importance/optics.h"

/* A goal that is a region of interest, or else all of its tally. */
Roi goal_roi(const Scene *scene, Goal goal);
/* The index among the geometry's regions of a region of interest's label; SIZE_MAX if it has none. */
size_t roi_region(const Scene *scene, const Roi *roi);

/* Holds what a region of interest has of the tissue. */
Box roi_box(const Scene *scene, const Roi *roi);
/* Holds the tissue whose light it counts. `size` gets the width of its smallest feature, or INFINITY. */
Box goal_box(const Materials *materials, Goal goal, double *size);

/* The gates in time whose errors are to be small. It has no bins if the goal counts light from the start on
 * as one. Its end may be INFINITY. */
Axis goal_gates(const Scene *scene, Goal goal);

/* Whether it has a detector, region or tally that is no goal, and does not gain with the goals. */
bool has_other_results(const Scene *scene);

/* Whether it is the same after any turn about the line along z through `center`. */
bool is_round_goal(const Scene *scene, Goal goal, const double center[2]);

/* Half the width and half the height of a detector's outline. */
static inline double detector_half_size(const Detector *detector, size_t axis) {
    return detector->radius > 0 ? detector->radius : (axis ? detector->height : detector->width) / 2;
}

/* False unless the goal is an image or a region of one. `lens` gets a detector that sees about the same
 * field. */
bool goal_lens(const Scene *scene, Goal goal, Detector *lens);

bool stands_apart(const Scene *scene, const Detector *detector);

#endif
