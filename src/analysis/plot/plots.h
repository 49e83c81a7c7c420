/* Each draws a view as a curve or a map. It first holds further axes, until at most two are free. */
#ifndef TURBID_ANALYSIS_PLOT_PLOTS_H
#define TURBID_ANALYSIS_PLOT_PLOTS_H

#include "analysis/figure/swept_axis.h"
#include "analysis/view/orders_view.h"
#include "analysis/view/section.h"
#include "analysis/view/summary_view.h"
#include "analysis/view/view.h"

bool tally_plot(View *view, const PlotOptions *options, ValueRange range, const char *path,
                TurbidError *error);
bool orders_plot(OrdersView *view, PlotScale scale, ValueRange range, const char *path, TurbidError *error);
bool summary_plot(SummaryView *view, PlotScale scale, ValueRange range, const char *path, TurbidError *error);

typedef struct {
    const PlotOptions *options;
    Property property;
    ValueRange range;
    const char *path;
} SceneRequest;

/* `source` is the result that the scene is from, or NULL for an input. */
bool scene_plot(const Scene *scene, const ResultSource *source, const SceneRequest *request,
                TurbidError *error);

/* An axis of the scene's sweep, as swept_axis_make gives it. */
bool sweep_axis_make(const Scene *scene, const SweepGrid *grid, uint32_t index, SweptAxis *axis,
                     TurbidError *error);

static inline bool check_drawn_count(size_t values, TurbidError *error) {
    return values <= MAX_DRAWN_VALUES ||
           refuse(error, "%zu values are too many to draw; hold an axis with " OPTION("at"), values);
}

static inline bool is_depth_down(const Scene *scene, const PlotOptions *options) {
    return options->depth_down ||
           (geometry_kind(&scene->geometry)->has_top_and_bottom && !scene->geometry.affine_code);
}

#endif
