/* Sensitivities as products of the optodes' fields. docs/sensitivity.md has the formulas. */
#ifndef TURBID_TALLY_ADJOINT_H
#define TURBID_TALLY_ADJOINT_H

#include "tally/normalise.h"

/* A detector's signal in an adjoint tally's time gates or at its frequencies, as a tally of its own. False if
 * the tally is steady. */
bool adjoint_signal(const Tally *tally, const TallyLayout *layout, size_t detector, Tally *signal,
                    TallyLayout *place);

/* As bins_estimate. The layout's scene needs its volume. */
void adjoint_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums, Component component,
                      Range bins, double *values, double *errors);

#endif
