/* Solves a grating with several numbers of orders, to estimate its truncation error or to meet a tolerance.
 */
#ifndef TURBID_RCWA_CONVERGE_H
#define TURBID_RCWA_CONVERGE_H

#include "rcwa/solve.h"

/* Without `max_orders`, the orders rise only while the matrices have at most so many rows. */
enum { USUAL_MOST_ROWS = 2500 };

typedef struct {
    double error; /* the most by which any efficiency, total or absorbed share may be off; NaN if unknown */
    uint64_t orders;     /* of the answer */
    bool is_unconverged; /* the grating's tolerance was not met */
} Truncation;

/* Refuses a tolerance that cannot even be judged within its limit. `bytes` gets the memory that is sure to be
 * needed, as from solver_bytes. */
bool convergence_check(const Grating *grating, uint32_t threads, uint64_t *bytes, TurbidError *error);
/* As grating_solve. The eigenproblems are those of all its solutions. Missing the tolerance is no failure
 * here: the best answer is given. */
bool grating_converge(const Grating *grating, SolverMeans means, Diffraction *diffraction,
                      Truncation *truncation, TurbidError *error);

#endif
