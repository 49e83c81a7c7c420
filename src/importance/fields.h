/* FW-CADIS (Wagner, Peplow and Mosher, 2014). A forward solve estimates each goal. Their responses, each
 * divided by its estimate, are the source of an adjoint solve, whose solution is the importance. */
#ifndef TURBID_IMPORTANCE_FIELDS_H
#define TURBID_IMPORTANCE_FIELDS_H

#include "importance/cells.h"
#include "importance/collisions.h"

/* Even steps from time 0, for goals with gates. Their count is 0 if there are none. */
typedef struct {
    size_t count;
    double length; /* in ns */
} TimeSteps;

/* For each result of the sources: the importance of each cell in each step, and then for all later time. It
 * is about 2 where the light enters, and 0 in a cell with no medium. From malloc; NULL when memory runs out.
 */
double *solve_importance(Cells *cells, const Goal *goals, size_t goal_count, const Collisions *collisions,
                         TimeSteps steps);

#endif
