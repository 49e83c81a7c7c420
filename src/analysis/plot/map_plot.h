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
    bool is_mueller; /* all entries of the axes `stokes` and `incident` are drawn, if it is a map */
} Picture;

/* `kinds` are the slice's two free axes. The figure comes with its titles and scale. */
bool map_plot(View *view, Picture *picture, const AxisKind kinds[2], Figure figure, const char *path,
              TurbidError *error);
/* Only gives the figure the axes of that map, and returns its values, from malloc; NULL on failure. */
double *map_values(View *view, Picture *picture, const AxisKind kinds[2], Figure *figure, TurbidError *error);

#endif
