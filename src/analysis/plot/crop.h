/* The part of a slice's free axes that a picture shows. */
#ifndef TURBID_ANALYSIS_PLOT_CROP_H
#define TURBID_ANALYSIS_PLOT_CROP_H

#include "analysis/figure/figure.h"
#include "analysis/view/slice.h"

typedef struct {
    Range bins[AXIS_KINDS];    /* of the view's world grid */
    bool is_fixed[AXIS_KINDS]; /* it is not to follow the light */
} Crop;

/* Follows the options `boxes` and `whole`. */
bool crop_create(Crop *crop, View *view, const Slice *slice, const PlotOptions *options, TurbidError *error);
/* To whole bins, and at least two. A world grid that only samples the tally moves all its points there. */
void crop_narrow(Crop *crop, View *view, AxisKind kind, double from, double to);

FigureAxis crop_figure_axis(const Crop *crop, const View *view, AxisKind kind, uint64_t most_bins);

#endif
