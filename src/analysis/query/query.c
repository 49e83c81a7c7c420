#include "analysis/analysis.h"
#include "analysis/query/answer.h"
#include "analysis/query/histogram.h"
#include "analysis/query/level.h"
#include "base/c_locale.h"

#include <math.h>
#include <stdlib.h>

static bool wants_histogram(const QueryOptions *options) {
    return options->histograms && *options->histograms;
}

static bool check_options(const ResultSource *source, const QueryOptions *options, TurbidError *error) {
    if (options->up_to && !wants_histogram(options))
        return refuse(error, OPTION("up-to") " needs " OPTION("histogram") " FILE");
    if (options->region && ((options->boxes && *options->boxes) || options->label))
        return refuse(error, OPTION("region") " is whole as declared; give it without " OPTION(
                                 "box") " and " OPTION("label"));
    for (const char *const *path = options->histograms; path && *path; path++) {
        TRY(source_check_output(source, *path, error));
        TRY(histogram_check_name(*path, error));
    }
    return result_check_transport(source->name, source->result, error);
}

/* In the view's units. Each is NaN unless given. */
typedef struct {
    double threshold, up_to;
} Levels;

static bool read_levels(const View *view, const QueryOptions *options, Levels *levels, TurbidError *error) {
    *levels = (Levels){NAN, NAN};
    if (options->threshold)
        TRY(level_parse(OPTION("threshold"), options->threshold, view->units, &levels->threshold, error));
    if (options->up_to) TRY(level_parse(OPTION("up-to"), options->up_to, view->units, &levels->up_to, error));
    return levels->up_to != 0 || refuse(error, OPTION("up-to") " must be above 0");
}

static bool read_selection(View *view, const QueryOptions *options, Selection *selection,
                           TurbidError *error) {
    *selection = selection_whole(view);
    TRY(slice_hold(&selection->entries, view, options->view.at, error));
    TRY(view_choose_point(view, error));
    TRY(view_read_rois(view, error));
    for (const char *const *box = options->boxes; box && *box; box++)
        TRY(select_box(selection, view, *box, error));
    if (options->label) TRY(select_label(selection, view, options->label, error));
    if (options->region) TRY(select_declared(selection, view, options->region, error));
    TRY(selection_check(selection, view, error));
    return select_media(selection, view, error);
}

static bool write_histograms(View *view, const Selection *selection, const Dose *dose, double up_to,
                             const char *const *paths, TurbidError *error) {
    if (isnan(dose->max.value) || dose->overhangs)
        return refuse(error, OPTION("histogram") ": the tally cannot give one, because %s",
                      isnan(dose->max.value) ? dose->why_bounded.chars : "the region runs off it");
    Histogram histogram;
    TRY(histogram_measure(view, selection, isnan(up_to) ? dose->max.value : up_to, &histogram, error));
    for (; *paths; paths++) TRY(histogram_write(&histogram, view, selection, dose->threshold, *paths, error));
    return true;
}

static bool answer_view(View *view, const QueryOptions *options, FILE *answer, TurbidError *error) {
    Levels levels;
    Selection selection;
    Dose dose;
    TRY(read_levels(view, options, &levels, error));
    TRY(read_selection(view, options, &selection, error));
    TRY(dose_measure(view, &selection, levels.threshold, &dose, error));
    if (wants_histogram(options))
        TRY(write_histograms(view, &selection, &dose, levels.up_to, options->histograms, error));
    if (!options->json) {
        answer_print(answer, view, &selection, &dose);
        return true;
    }
    char *json = answer_json(view, &dose);
    if (!json) return fail(error, "out of memory");
    fprintf(answer, "%s\n", json);
    free(json);
    return true;
}

static bool query(const ResultSource *source, const QueryOptions *options, FILE *answer, TurbidError *error) {
    TRY(check_options(source, options, error));
    /* A declared region knows its tally. */
    ViewOptions chosen = options->view;
    if (options->region && !chosen.tally) {
        const Roi *roi = NULL;
        TRY(find_declared(&source->result->scene, options->region, &roi, error));
        chosen.tally = source->result->scene.tallies[roi->tally].name;
    }
    View view;
    const bool ok =
        view_create(&view, source, &chosen, error) &&
        (!view.series.is_map || refuse(error, "the importance map is no light, so it has no dose")) &&
        answer_view(&view, options, answer, error);
    view_close(&view);
    return ok;
}

char *analysis_query(const ResultSource *source, const QueryOptions *options, TurbidError *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *answer = open_memstream(&text, &size);
    const locale_t previous = enter_c_locale();
    bool ok = answer ? query(source, options, answer, error) : fail(error, "out of memory");
    leave_c_locale(previous);
    if (answer && fclose(answer) != 0 && ok) ok = fail(error, "out of memory");
    if (ok) return text;
    free(text);
    return NULL;
}
