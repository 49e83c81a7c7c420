/* A Mueller image as a grid of 4 x 4 maps. */
#ifndef TURBID_ANALYSIS_PLOT_MUELLER_PLOT_H
#define TURBID_ANALYSIS_PLOT_MUELLER_PLOT_H

#include "analysis/plot/map_plot.h"

/* As map_plot, for a slice that holds the axes `stokes` and `incident`; it draws all of their entries. */
bool mueller_plot(View *view, Picture *picture, const AxisKind kinds[2], Figure figure, const char *path,
                  TurbidError *error);

#endif
