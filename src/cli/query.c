#include "analysis/query/answer.h"
#include "analysis/query/histogram.h"
#include "analysis/query/level.h"
#include "base/output_file.h"
#include "cli/view_options.h"

#include <math.h>
#include <string.h>

/* Each is NaN unless given. */
typedef struct {
    double threshold, up_to;
} Levels;

static bool is_option(const GivenOption *option, const char *name) { return strcmp(option->name, name) == 0; }

static bool read_level(const Arguments *arguments, const View *view, const char *name, double *level,
                       TurbidError *error) {
    const char *text = option_value(arguments, name);
    *level = NAN;
    return !text || level_parse(name, text, view->units, level, error);
}

static bool read_levels(const Arguments *arguments, const View *view, Levels *levels, TurbidError *error) {
    return read_level(arguments, view, "threshold", &levels->threshold, error) &&
           read_level(arguments, view, "up-to", &levels->up_to, error) &&
           (levels->up_to != 0 || refuse(error, "--up-to must be above 0"));
}

static bool check_options(const Arguments *arguments, TurbidError *error) {
    if (option_value(arguments, "up-to") && !option_value(arguments, "histogram"))
        return refuse(error, "--up-to needs --histogram FILE");
    if (option_value(arguments, "region") &&
        (option_value(arguments, "box") || option_value(arguments, "label")))
        return refuse(error, "--region is whole as declared; give it without --box and --label");
    for (size_t i = 0; i < arguments->option_count; i++) {
        const GivenOption *option = &arguments->options[i];
        if (!is_option(option, "histogram")) continue;
        if (same_file(option->value, arguments->operands[0]))
            return refuse(error, "cannot write %s: it is the result being read", option->value);
        if (!histogram_check_name(option->value, error)) return false;
    }
    return true;
}

static bool read_places(const Arguments *arguments, View *view, Slice *entries, TurbidError *error) {
    for (const GivenOption *option = arguments->options;
         option < arguments->options + arguments->option_count; option++)
        if (is_option(option, "at") &&
            !(places_key(&view->places, option->value) ? places_hold(&view->places, option->value, error)
                                                       : slice_hold(entries, view, option->value, error)))
            return false;
    return view_choose_point(view, error) && view_read_rois(view, error);
}

static bool read_selection(const Arguments *arguments, View *view, Selection *selection, TurbidError *error) {
    *selection = selection_whole(view);
    bool ok = read_places(arguments, view, &selection->entries, error);
    for (size_t i = 0; ok && i < arguments->option_count; i++) {
        const GivenOption *option = &arguments->options[i];
        if (is_option(option, "box")) ok = select_box(selection, view, option->value, error);
        if (is_option(option, "label")) ok = select_label(selection, view, option->value, error);
        if (is_option(option, "region")) ok = select_declared(selection, view, option->value, error);
    }
    return ok && selection_check(selection, view, error) && select_media(selection, view, error);
}

static bool write_histograms(const Arguments *arguments, View *view, const Selection *selection,
                             const Dose *dose, Levels levels, TurbidError *error) {
    if (!option_value(arguments, "histogram")) return true;
    if (isnan(dose->max.value) || dose->overhangs)
        return refuse(error, "--histogram: the tally cannot give one, because %s",
                      isnan(dose->max.value) ? dose->why_bounded.chars : "the region runs off it");
    if (isnan(levels.up_to)) levels.up_to = dose->max.value;
    Histogram histogram;
    bool ok = histogram_measure(view, selection, levels.up_to, &histogram, error);
    for (size_t i = 0; ok && i < arguments->option_count; i++)
        if (is_option(&arguments->options[i], "histogram"))
            ok = histogram_write(&histogram, view, selection, levels.threshold, arguments->options[i].value,
                                 error);
    return ok;
}

static bool query_view(const Arguments *arguments, View *view, TurbidError *error) {
    Levels levels;
    Selection selection;
    Dose dose;
    if (!read_levels(arguments, view, &levels, error) ||
        !read_selection(arguments, view, &selection, error) ||
        !dose_measure(view, &selection, levels.threshold, &dose, error))
        return false;
    if (!write_histograms(arguments, view, &selection, &dose, levels, error)) return false;
    if (option_value(arguments, "json"))
        answer_print_json(stdout, view, &dose);
    else
        answer_print(stdout, view, &selection, &dose);
    return true;
}

/* A declared region knows its tally, so that operand may be left out. */
static bool open_view(const Arguments *arguments, View *view, TurbidError *error) {
    const char *region = option_value(arguments, "region");
    if (!region || arguments->operand_count > 1) return view_from_arguments(arguments, view, error);
    *view = (View){0};
    Result head;
    if (!result_read_head(arguments->operands[0], &head, error)) return false;
    const Roi *roi = NULL;
    bool ok = find_declared(&head.scene, region, &roi, error);
    if (ok) {
        char *operands[] = {arguments->operands[0], head.scene.tallies[roi->tally].name};
        ok = view_from_arguments(&(Arguments){operands, 2, arguments->options, arguments->option_count}, view,
                                 error);
    }
    result_free(&head);
    return ok;
}

static bool query(const Arguments *arguments, TurbidError *error) {
    if (!check_options(arguments, error)) return false;
    View view;
    const bool ok = open_view(arguments, &view, error) && query_view(arguments, &view, error);
    view_close(&view);
    return ok;
}

static const Option OPTIONS[] = {
    {"box", 0, "AXIS=A:B,...", "keep these ranges, such as x=-1:1,z=2: (default: the whole tally)"},
    {"label", 0, "LABEL", "keep the voxels of this label, or of this medium"},
    {"region", 0, "NAME", "take a region that the scene declares, which has an error bar"},
    {"at", 0, "AXIS=NAME", "choose a source, a detector or a sweep's point, as in source=left; repeatable"},
    {"threshold", 0, "VALUE",
     "print also the volume that gets at least this, as in 50J/cm2; bare: in J or W"},
    {"histogram", 0, "FILE", "write the dose-volume histogram: .csv, .png, .svg or .pdf; repeatable"},
    {"up-to", 0, "VALUE", "end the histogram here (default: at the greatest value)"},
    POWER_OPTION,
    DURATION_OPTION,
    {"json", 0, NULL, "print the answer as one line of JSON"},
    {0},
};

const Command COMMAND_QUERY = {
    .name = "query",
    .usage = "RESULT [TALLY] [OPTION]...",
    .purpose = "print the integral, mean and extremes of a tally in a box or a tissue",
    .least_operands = 1,
    .most_operands = 2,
    .options = OPTIONS,
    .act = query,
};
