/* Figures with an axis of a sweep. */
#ifndef TURBID_ANALYSIS_VIEW_PLOT_SWEEP_H
#define TURBID_ANALYSIS_VIEW_PLOT_SWEEP_H

#include "analysis/view/figure.h"
#include "analysis/view/slice.h"

/* Holds further axes, of the sweep at their first places, until at most two of the view and slice are free.
 */
bool sweep_flatten(Slice *slice, View *view, TurbidError *error);
/* Draws a curve, several or a map. If the slice has a free axis, the figure comes with that as `across`. */
bool plot_sweep(View *view, const Slice *slice, Component component, Figure figure, const char *path,
                TurbidError *error);

#endif
