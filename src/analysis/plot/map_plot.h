/* A slice of a tally as a map, with its outlines and optodes. */
#ifndef TURBID_ANALYSIS_PLOT_MAP_PLOT_H
#define TURBID_ANALYSIS_PLOT_MAP_PLOT_H

#include "analysis/plot/crop.h"

/* What is to be drawn of a view. */
typedef struct {
    const PlotOptions *options;
    const Slice *slice;
    Component component;
    ValueRange range;
    Crop crop;
} Picture;

/* `kinds` are the slice's two free axes. The figure comes with its titles and scale. */
bool map_plot(View *view, Picture *picture, const AxisKind kinds[2], Figure figure, const char *path,
              TurbidError *error);

#endif
