/* The estimates of derivatives. `derivative` counts through the scene's, and `source` is 0 unless the sources
 * are separate. */
#ifndef TURBID_TALLY_DERIVATIVES_H
#define TURBID_TALLY_DERIVATIVES_H

#include "tally/normalise.h"

/* Of a part of the balance. */
Estimate total_derivative(const Scene *scene, const Layout *layout, const Sums *sums, size_t total,
                          size_t derivative);
Estimate detector_derivative(const Scene *scene, const Layout *layout, const Sums *sums, size_t detector,
                             size_t source, size_t derivative);
/* The same over the detector's signal, with their covariance in its error. NaN if it detected nothing. */
Estimate relative_derivative(const Scene *scene, const Layout *layout, const Sums *sums, size_t detector,
                             size_t source, size_t derivative);

/* sum(weight * value) over a detector's light, per launched energy, for a value of either sign. */
Estimate detected_sum(const Layout *layout, const Sums *sums, size_t detector, MeanKind kind, size_t source,
                      size_t place);

#endif
