#include "analysis/analysis.h"
#include "analysis/figure/picture.h"
#include "analysis/plot/plots.h"
#include "base/c_locale.h"

static bool plot_tally(const ResultSource *source, const PlotOptions *options, const char *path,
                       TurbidError *error) {
    View view;
    const bool ok =
        view_create(&view, source, &options->view, error) && tally_plot(&view, options, path, error);
    view_close(&view);
    return ok;
}

static bool plot_orders(const ResultSource *source, const PlotOptions *options, const char *path,
                        TurbidError *error) {
    if (options->phase) return refuse(error, OPTION("phase") " does not apply to a grating's efficiencies");
    OrdersView view;
    const bool ok = orders_view_create(&view, source, &options->view, error) &&
                    orders_plot(&view, options->scale, path, error);
    orders_view_close(&view);
    return ok;
}

typedef bool (*Plotter)(const ResultSource *source, const PlotOptions *options, const char *path,
                        TurbidError *error);
static const Plotter PLOTTERS[] = {[PROBLEM_TRANSPORT] = plot_tally, [PROBLEM_GRATING] = plot_orders};
_Static_assert(sizeof PLOTTERS / sizeof *PLOTTERS == PROBLEM_KINDS, "every kind of result can be drawn");

bool analysis_plot(const ResultSource *source, const PlotOptions *options, const char *path,
                   TurbidError *error) {
    TRY(source_check_output(source, path, error));
    TRY(picture_check_name(path, error));
    const locale_t previous = enter_c_locale();
    const bool ok = PLOTTERS[source->result->kind](source, options, path, error);
    leave_c_locale(previous);
    return ok;
}
