#ifndef TURBID_ANALYSIS_VIEW_PLOT_H
#define TURBID_ANALYSIS_VIEW_PLOT_H

#include "analysis/view/slice.h"

typedef struct {
    Component component;
    bool linear; /* a phase always is */
} PlotStyle;

/* Draws a flattened slice: a curve for one free axis, a map for two. */
bool plot_slice(View *view, const Slice *slice, PlotStyle style, const char *path, TurbidError *error);

#endif
