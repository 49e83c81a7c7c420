#include "analysis/view/plot.h"
#include "analysis/view/picture.h"
#include "analysis/view/plot_sweep.h"
#include "cli/view_options.h"

#include <string.h>

static bool draw_view(const Arguments *arguments, View *view, const char *path, TurbidError *error) {
    Slice slice = {.tally = &view->world.tally};
    for (size_t i = 0; i < arguments->option_count; i++) {
        const GivenOption *option = &arguments->options[i];
        if (strcmp(option->name, "at") != 0) continue;
        if (places_key(&view->places, option->value) ? !places_hold(&view->places, option->value, error)
                                                     : !slice_hold(&slice, view, option->value, error))
            return false;
    }
    const PlotStyle style = {option_value(arguments, "phase") ? COMPONENT_PHASE : COMPONENT_MEAN,
                             option_value(arguments, "linear") != NULL};
    return sweep_flatten(&slice, view, error) && plot_slice(view, &slice, style, path, error);
}

static bool plot_grating(const Arguments *arguments, const char *path, TurbidError *error) {
    OrdersView view;
    const bool ok = orders_from_arguments(arguments, &view, error) &&
                    orders_plot(&view, !option_value(arguments, "log"), path, error);
    orders_view_close(&view);
    return ok;
}

static bool plot(const Arguments *arguments, TurbidError *error) {
    const char *path = NULL;
    if (!output_from_arguments(arguments, &path, error) || !picture_check_name(path, error)) return false;
    if (option_value(arguments, "log") && option_value(arguments, "linear"))
        return refuse(error, "give either --linear or --log, not both");
    if (holds_grating(arguments->operands[0])) return plot_grating(arguments, path, error);
    View view;
    const bool ok = view_from_arguments(arguments, &view, error) && draw_view(arguments, &view, path, error);
    view_close(&view);
    return ok;
}

static const Option OPTIONS[] = {
    {"output", 'o', "FILE", "the picture: .png, .svg or .pdf"},
    {"at", 0, "AXIS=VALUE",
     "slice at this position, swept value or order=M,N; repeatable (default: through the greatest value)"},
    {"linear", 0, NULL, "use a linear scale in place of the logarithmic one"},
    {"log", 0, NULL, "use a logarithmic scale for a grating's efficiencies"},
    {"phase", 0, NULL, "draw the phase lag in place of the amplitude"},
    POWER_OPTION,
    DURATION_OPTION,
    {0},
};

const Command COMMAND_PLOT = {
    .name = "plot",
    .usage = "RESULT [TALLY] -o FILE",
    .purpose = "draw a tally as PNG, SVG or PDF",
    .least_operands = 1,
    .most_operands = 2,
    .options = OPTIONS,
    .act = plot,
};
