/* Each draws a view as a curve or a map. It first holds further axes, until at most two are free. */
#ifndef TURBID_ANALYSIS_PLOT_PLOTS_H
#define TURBID_ANALYSIS_PLOT_PLOTS_H

#include "analysis/figure/figure.h"
#include "analysis/view/orders_view.h"
#include "analysis/view/view.h"

bool tally_plot(View *view, const PlotOptions *options, ValueRange range, const char *path,
                TurbidError *error);
bool orders_plot(OrdersView *view, PlotScale scale, ValueRange range, const char *path, TurbidError *error);

#endif
