#include "analysis/analysis.h"
#include "analysis/figure/picture.h"
#include "analysis/plot/plots.h"
#include "base/c_locale.h"
#include "config/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The first option that is given of those that only a tally takes; NULL if there is none. */
static const char *tally_option(const PlotOptions *options) {
    if (options->phase) return "phase";
    if (has_entries(options->contours)) return "contour";
    if (options->over) return "over";
    return options->mirror ? "mirror" : NULL;
}

/* For a picture that has no axis in space. */
static bool check_plain(const PlotOptions *options, const char *subject, TurbidError *error) {
    const char *name = has_entries(options->boxes) ? "box"
                       : options->depth_down       ? "depth-down"
                                                   : tally_option(options);
    return !name || refuse(error, OPTION("%s") " does not apply to %s", name, subject);
}

static bool plot_scene(const Scene *scene, const ResultSource *source, SceneRequest request,
                       TurbidError *error) {
    const PlotOptions *options = request.options;
    if (options->view.tally && !property_find(options->view.tally, &request.property))
        return refuse(error,
                      "a scene has the maps labels, mua and mus, but not '%s'; a tally needs its result",
                      options->view.tally);
    const char *name = options->view.power      ? "power"
                       : options->view.duration ? "duration"
                                                : tally_option(options);
    if (!name && options->range && request.property == PROPERTY_LABELS) name = "range";
    if (name) return refuse(error, OPTION("%s") " does not apply to this map of a scene", name);
    return scene_plot(scene, source, &request, error);
}

/* A tally of the same name comes first. */
static bool names_property(const Scene *scene, const char *name) {
    for (size_t i = 0; name && i < scene->tally_count; i++)
        if (strcmp(scene->tallies[i].name, name) == 0) return false;
    return name && property_find(name, &(Property){0});
}

static bool plot_tally(const ResultSource *source, const PlotOptions *options, ValueRange range,
                       const char *path, TurbidError *error) {
    const Scene *scene = &source->result->scene;
    TRY(result_check_transport(source->name, source->result, error));
    if (names_property(scene, options->view.tally))
        return plot_scene(scene, source, (SceneRequest){options, .range = range, .path = path}, error);
    SummaryArray array;
    if (summary_view_find(source->result, options->view.tally, &array)) {
        SummaryView of_array;
        return check_plain(options, array.name, error) &&
               summary_view_create(&of_array, source, &array, &options->view, error) &&
               summary_plot(&of_array, options->scale, range, path, error);
    }
    View view;
    const bool ok =
        view_create(&view, source, &options->view, error) && tally_plot(&view, options, range, path, error);
    view_close(&view);
    return ok;
}

static bool plot_orders(const ResultSource *source, const PlotOptions *options, ValueRange range,
                        const char *path, TurbidError *error) {
    TRY(check_plain(options, "a grating's efficiencies", error));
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

bool analysis_plot_scene(const Scene *scene, const PlotOptions *options, const char *path,
                         TurbidError *error) {
    TRY(picture_check_name(path, error));
    SceneRequest request = {options, .path = path};
    if (options->range) TRY(read_range(options->range, &request.range, error));
    const locale_t previous = enter_c_locale();
    const bool ok = plot_scene(scene, NULL, request, error);
    leave_c_locale(previous);
    return ok;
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
