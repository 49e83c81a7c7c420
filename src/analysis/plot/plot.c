#include "analysis/analysis.h"
#include "analysis/figure/picture.h"
#include "analysis/plot/plots.h"
#include "base/c_locale.h"
#include "config/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool plot_tally(const ResultSource *source, const PlotOptions *options, ValueRange range,
                       const char *path, TurbidError *error) {
    View view;
    const bool ok =
        view_create(&view, source, &options->view, error) && tally_plot(&view, options, range, path, error);
    view_close(&view);
    return ok;
}

static bool plot_orders(const ResultSource *source, const PlotOptions *options, ValueRange range,
                        const char *path, TurbidError *error) {
    if (options->phase) return refuse(error, OPTION("phase") " does not apply to a grating's efficiencies");
    if (options->boxes && *options->boxes)
        return refuse(error, OPTION("box") " does not apply to a grating's efficiencies");
    OrdersView view;
    const bool ok = orders_view_create(&view, source, &options->view, error) &&
                    orders_plot(&view, options->scale, range, path, error);
    orders_view_close(&view);
    return ok;
}

typedef bool (*Plotter)(const ResultSource *source, const PlotOptions *options, ValueRange range,
                        const char *path, TurbidError *error);
static const Plotter PLOTTERS[] = {[PROBLEM_TRANSPORT] = plot_tally, [PROBLEM_GRATING] = plot_orders};
_Static_assert(sizeof PLOTTERS / sizeof *PLOTTERS == PROBLEM_KINDS, "every kind of result can be drawn");

static bool read_end(const char *text, bool *is_given, double *end) {
    *is_given = *text;
    return !*text || (parse_real(text, end) && (*end == 0 || (fabs(*end) >= 1e-100 && fabs(*end) <= 1e100)));
}

static bool read_range(const char *text, ValueRange *range, TurbidError *error) {
    char low[128];
    char *colon = snprintf(low, sizeof low, "%s", text) < (int)sizeof low ? strchr(low, ':') : NULL;
    if (colon) *colon = '\0';
    if (!colon || !read_end(low, &range->has_low, &range->low) ||
        !read_end(colon + 1, &range->has_high, &range->high))
        return refuse(
            error,
            OPTION("range") " takes LOW:HIGH in the picture's units, such as 1e-6:0.1 or 1e-6:, not '%s'",
            text);
    return !range->has_low || !range->has_high || range->low < range->high ||
           refuse(error, OPTION("range") ": %s is empty; the lower end comes first", text);
}

bool analysis_plot(const ResultSource *source, const PlotOptions *options, const char *path,
                   TurbidError *error) {
    TRY(source_check_output(source, path, error));
    TRY(picture_check_name(path, error));
    ValueRange range = {0};
    if (options->range) TRY(read_range(options->range, &range, error));
    const locale_t previous = enter_c_locale();
    const bool ok = PLOTTERS[source->result->kind](source, options, range, path, error);
    leave_c_locale(previous);
    return ok;
}
