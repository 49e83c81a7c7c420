/* Plots, exports, doses and convolutions of a result. Numbers are read and written with decimal points,
 * whatever the locale. Nothing is printed. */
#ifndef TURBID_ANALYSIS_ANALYSIS_H
#define TURBID_ANALYSIS_ANALYSIS_H

#include "analysis/view/options.h"
#include "analysis/view/source.h"
#include "config/input_file.h"
#include "formats/mcx/output.h"

/* The end of `path` tells the format: .png, .svg or .pdf. */
bool analysis_plot(const ResultSource *source, const PlotOptions *options, const char *path,
                   TurbidError *error);
/* The same for a scene's own map, which the options name in place of a tally; by default "labels". */
bool analysis_plot_scene(const Scene *scene, const PlotOptions *options, const char *path,
                         TurbidError *error);
/* The same: .csv, .nii, .nii.gz or one of MCX's. */
bool analysis_export(const ResultSource *source, const ViewOptions *options, const char *path,
                     TurbidError *error);
/* Before a run: refuses files that could not be written, or would replace one of `inputs` or the run's
 * `result`, which may be NULL. A replay that would replace its seed file saves no photons. */
bool analysis_plan_mcx(const Scene *scene, const InputFiles *inputs, const char *result, McxOutput *output,
                       TurbidError *error);
/* The files that MCX would leave, from the result of one of its inputs. One process calls it. */
bool analysis_write_mcx(const ResultSource *source, const McxOutput *output, TurbidError *error);
/* Returns the answer, which ends with a newline, for the caller to free; NULL on failure. */
char *analysis_query(const ResultSource *source, const QueryOptions *options, TurbidError *error);

/* Release `wide` with derived_free, also after a failure. */
bool analysis_convolve(const ResultSource *pencil, const ConvolveOptions *options, Derived *wide,
                       TurbidError *error);
/* The same for the result or .mco file at `path`. */
bool analysis_convolve_file(const char *path, const ConvolveOptions *options, Derived *wide,
                            TurbidError *error);

/* Release `output` with derived_free, also after a failure. */
bool analysis_heat(const ResultSource *source, const HeatOptions *options, Derived *output,
                   TurbidError *error);
bool analysis_pressure(const ResultSource *source, const PressureOptions *options, Derived *output,
                       TurbidError *error);

#endif
