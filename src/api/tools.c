/* The public functions that work on stored results: from their options to run/ and analysis/. */
#include "analysis/analysis.h"
#include "analysis/convolve/spread.h"
#include "api/options.h"
#include "api/plot.h"
#include "api/report.h"
#include "config/number.h"
#include "formats/kwave/kwave.h"
#include "result/efficiencies_read.h"
#include "run/merge.h"
#include "run/output.h"

#include <stdlib.h>

#define VIEW_OPTIONS "at=", "power=", "duration="

static bool report_folder(const char *folder, Report *report, TurbidError *error) {
    Result result;
    const bool ok = gather_summary(folder, warner_of(report->listener), &result, error) &&
                    report_result(report, &result, error) &&
                    (summary_is_done(&result.summary) || fail_as_unfinished(folder, &result, error));
    result_free(&result);
    return ok;
}

bool turbid_info(const char *path, const char *const *options, const TurbidListener *listener,
                 TurbidError *error) {
    TRY(options_check(options, (const char *const[]){"json", NULL}, error));
    Report report = {path, listener, .as_json = options_find(options, "json") != NULL};
    if (folder_exists(path)) return report_folder(path, &report, error);
    Result result;
    ResultFile *file = result_open_any(path, &result, error);
    const bool ok = file && result_verify(file, &result, error) && result_read_points(file, &result, error) &&
                    report_result(&report, &result, error);
    if (ok) warn_of_lacks(&report, &result);
    result_close(file);
    result_free(&result);
    return ok;
}

static RunOutput output_of(Options options) {
    return (RunOutput){.path = options_find(options, "output"),
                       .force = options_find(options, "force") != NULL};
}

bool turbid_merge(const char *const *paths, const char *const *options, const TurbidListener *listener,
                  TurbidError *error) {
    TRY(options_check(options, (const char *const[]){"output=", "force", "json", NULL}, error));
    const size_t count = options_count(paths);
    if (!count) return refuse(error, "there is nothing to merge");
    const RunOutput output = output_of(options);
    TRY(new_output_check(&output, paths, count, error));
    Report report = {output.path, listener, .as_json = options_find(options, "json") != NULL};
    Result merged = {0};
    const bool ok = results_merge((char *const *)paths, count, warner_of(listener), &merged, error) &&
                    run_output_save(&output, &merged, error) && report_result(&report, &merged, error);
    if (ok) warn_of_lacks(&report, &merged);
    result_free(&merged);
    return ok;
}

/* Leaves `value` alone if the option is not given. */
static bool read_positive(Options options, const char *name, double *value, TurbidError *error) {
    const char *text = options_find(options, name);
    return !text || (parse_real(text, value) && *value >= 1e-9 && *value <= MAX_LENGTH) ||
           refuse(error, OPTION("%s") " must be a number from 1e-9 to 1e9, with no unit, not '%s'", name,
                  text);
}

static bool read_beam(Options options, ConvolveOptions *beam, TurbidError *error) {
    const bool is_gaussian = options_find(options, "gaussian") != NULL;
    if (is_gaussian == (options_find(options, "flat") != NULL))
        return refuse(error, "give one beam: " OPTION("flat") " RADIUS or " OPTION("gaussian") " RADIUS");
    beam->beam = is_gaussian ? PROFILE_GAUSSIAN : PROFILE_FLAT;
    TRY(options_read_count(options, "bins", 1, MAX_RINGS, &beam->bins, error));
    TRY(read_positive(options, is_gaussian ? "gaussian" : "flat", &beam->radius, error));
    TRY(read_positive(options, "to", &beam->to, error));
    return read_positive(options, "power", &beam->power, error);
}

static bool save_derived(const RunOutput *output, const Derived *derived, TurbidError *error) {
    OutputFile file;
    TRY(output_file_begin(&file, output->path, error));
    if (!derived_write(derived, file.temporary, output->path, error) ||
        !kwave_append(derived, file.temporary, output->path, error)) {
        output_file_discard(&file);
        return false;
    }
    return run_output_finish(output, &file, output->force, error);
}

bool turbid_convolve(const char *path, const char *const *options, const TurbidListener *listener,
                     TurbidError *error) {
    static const char *const KNOWN[] = {
        "flat=", "gaussian=", "power=", "to=", "bins=", "output=", "force", NULL};
    TRY(options_check(options, KNOWN, error));
    ConvolveOptions beam = {.warn = warner_of(listener).callback, .context = (void *)listener};
    TRY(read_beam(options, &beam, error));
    const RunOutput output = output_of(options);
    TRY(new_output_check(&output, &path, 1, error));
    Derived wide = {0};
    const bool ok = analysis_convolve_file(path, &beam, &wide, error) && save_derived(&output, &wide, error);
    derived_free(&wide);
    return ok;
}

/* One call of turbid_plot, turbid_export or turbid_query. */
typedef struct {
    const char *path, *tally;
    Options options;
    const TurbidListener *listener;
    const PlotOptions *plot; /* of turbid_plot */
} Call;

typedef bool (*Analysis)(const Call *call, const ResultSource *source, ViewOptions view, TurbidError *error);

static bool analyse(const Call *call, Analysis analysis, TurbidError *error) {
    const char **at = options_find_all(call->options, "at", error);
    if (!at) return false;
    const ViewOptions view = {call->tally, at, options_find(call->options, "power"),
                              options_find(call->options, "duration")};
    /* A grating's file needs only its efficiencies here, as when it is a source of photons. */
    Result result = {.kind = PROBLEM_GRATING};
    ResultSource source = {&result, .name = call->path, .is_unopened = holds_grating(call->path)};
    if (!source.is_unopened) source.file = result_open_any(call->path, &result, error);
    const bool ok = (source.is_unopened || source.file) && analysis(call, &source, view, error);
    result_close(source.file);
    result_free(&result);
    free((void *)at);
    return ok;
}

static bool plot(const Call *call, const ResultSource *source, ViewOptions view, TurbidError *error) {
    PlotOptions options = *call->plot;
    options.view = view;
    return analysis_plot(source, &options, options_find(call->options, "output"), error);
}

bool turbid_plot(const char *path, const char *tally, const char *const *options,
                 const TurbidListener *listener, TurbidError *error) {
    if (is_input_file(path)) return plot_input_file(path, tally, options, listener, error);
    if (options_find(options, "set") || options_find(options, "run"))
        return refuse(
            error, OPTION("set") " and " OPTION("run") " are for a scene, but %s is not one that can be read",
            path);
    PlotOptions picture;
    const bool ok = plot_options_read(options, tally, &picture, error) &&
                    analyse(&(Call){path, tally, options, listener, &picture}, plot, error);
    plot_options_free(&picture);
    return ok;
}

static bool export_tally(const Call *call, const ResultSource *source, ViewOptions view, TurbidError *error) {
    output_file_sweep(options_find(call->options, "output"));
    return analysis_export(source, &view, options_find(call->options, "output"), error);
}

bool turbid_export(const char *path, const char *tally, const char *const *options,
                   const TurbidListener *listener, TurbidError *error) {
    TRY(options_check(options, (const char *const[]){VIEW_OPTIONS, "output=", NULL}, error));
    TRY(output_is_named(options_find(options, "output"), error));
    return analyse(&(Call){path, tally, options, .listener = listener}, export_tally, error);
}

static bool query(const Call *call, const ResultSource *source, ViewOptions view, TurbidError *error) {
    const char **boxes = options_find_all(call->options, "box", error);
    const char **histograms = options_find_all(call->options, "histogram", error);
    const QueryOptions options = {.view = view,
                                  .boxes = boxes,
                                  .label = options_find(call->options, "label"),
                                  .region = options_find(call->options, "region"),
                                  .threshold = options_find(call->options, "threshold"),
                                  .histograms = histograms,
                                  .up_to = options_find(call->options, "up-to"),
                                  .json = options_find(call->options, "json") != NULL};
    for (const char **path = histograms; path && *path; path++) output_file_sweep(*path);
    char *answer = boxes && histograms ? analysis_query(source, &options, error) : NULL;
    const bool ok = answer != NULL;
    if (ok) emit(call->listener, (TurbidEvent){.kind = TURBID_TEXT, .text = answer});
    free(answer);
    free((void *)histograms);
    free((void *)boxes);
    return ok;
}

bool turbid_query(const char *path, const char *tally, const char *const *options,
                  const TurbidListener *listener, TurbidError *error) {
    static const char *const KNOWN[] = {
        VIEW_OPTIONS, "box=", "label=", "region=", "threshold=", "histogram=", "up-to=", "json", NULL};
    TRY(options_check(options, KNOWN, error));
    size_t labels = 0;
    for (Options option = options; option && *option; option++)
        labels += option_if_named(*option, "label") != NULL;
    if (labels > 1) return refuse(error, OPTION("label") " is given twice");
    return analyse(&(Call){path, tally, options, .listener = listener}, query, error);
}

typedef bool (*Deriver)(const Call *call, const ResultSource *source, AbsorbedOptions absorbed,
                        Derived *output, TurbidError *error);

/* From an absorption tally to a new result. */
static bool derive(const Call *call, Deriver deriver, TurbidError *error) {
    const RunOutput output = output_of(call->options);
    TRY(new_output_check(&output, &call->path, 1, error));
    const char **at = options_find_all(call->options, "at", error),
               **settings = options_find_all(call->options, "set", error);
    Result result = {0};
    Derived derived = {0};
    const ResultSource source = {&result, at && settings ? result_open(call->path, &result, error) : NULL,
                                 .name = call->path};
    const bool ok = source.file &&
                    deriver(call, &source, (AbsorbedOptions){call->tally, at, settings}, &derived, error) &&
                    save_derived(&output, &derived, error);
    derived_free(&derived);
    result_close(source.file);
    result_free(&result);
    free((void *)settings);
    free((void *)at);
    return ok;
}

#define ABSORBED_OPTIONS "at=", "set=", "output=", "force"

static bool heat(const Call *call, const ResultSource *source, AbsorbedOptions absorbed, Derived *output,
                 TurbidError *error) {
    HeatOptions options = {absorbed,
                           .power = options_find(call->options, "power"),
                           .duration = options_find(call->options, "duration"),
                           .pulse = options_find(call->options, "pulse"),
                           .period = options_find(call->options, "period"),
                           .warn = warner_of(call->listener).callback,
                           .context = (void *)call->listener};
    TRY(options_read_count(call->options, "pulses", 1, UINT64_C(1000000000000), &options.pulses, error));
    return analysis_heat(source, &options, output, error);
}

bool turbid_heat(const char *path, const char *tally, const char *const *options,
                 const TurbidListener *listener, TurbidError *error) {
    static const char *const KNOWN[] = {
        ABSORBED_OPTIONS, "power=", "duration=", "pulse=", "period=", "pulses=", NULL};
    TRY(options_check(options, KNOWN, error));
    return derive(&(Call){path, tally, options, .listener = listener}, heat, error);
}

static bool pressure(const Call *call, const ResultSource *source, AbsorbedOptions absorbed, Derived *output,
                     TurbidError *error) {
    return analysis_pressure(source, &(PressureOptions){absorbed, options_find(call->options, "energy")},
                             output, error);
}

bool turbid_pressure(const char *path, const char *tally, const char *const *options,
                     const TurbidListener *listener, TurbidError *error) {
    TRY(options_check(options, (const char *const[]){ABSORBED_OPTIONS, "energy=", NULL}, error));
    return derive(&(Call){path, tally, options, .listener = listener}, pressure, error);
}
