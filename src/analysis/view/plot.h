/* Pictures of a tally. */
#ifndef TURBID_ANALYSIS_VIEW_PLOT_H
#define TURBID_ANALYSIS_VIEW_PLOT_H

#include "analysis/view/slice.h"

typedef struct {
    Component component;
    bool linear; /* a phase always is */
} PlotStyle;

/* Holds further axes, those of a sweep at their first values, until at most two of the view and slice are
 * free. */
bool sweep_flatten(Slice *slice, View *view, TurbidError *error);
/* Draws a flattened slice: a curve for one free axis, a map for two. */
bool plot_slice(View *view, const Slice *slice, PlotStyle style, const char *path, TurbidError *error);

#endif
