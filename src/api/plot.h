/* The options of turbid_plot and turbid_scene_plot. */
#ifndef TURBID_API_PLOT_H
#define TURBID_API_PLOT_H

#include "analysis/view/options.h"
#include "api/options.h"

#include <turbid/turbid.h>

/* `name` is that of the tally. Release `plot` with plot_options_free, also after a failure. */
bool plot_options_read(Options options, const char *name, PlotOptions *plot, TurbidError *error);
void plot_options_free(PlotOptions *plot);

/* Whether turbid_plot takes the file for an input, and not for a result. */
bool is_input_file(const char *path);
/* The options may have `set` and `run`. */
bool plot_input_file(const char *path, const char *name, Options options, const TurbidListener *listener,
                     TurbidError *error);

#endif
