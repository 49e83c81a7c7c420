#include "analysis/analysis.h"
#include "analysis/export/writers.h"
#include "base/c_locale.h"

typedef struct {
    const char *extension;
    bool (*write)(View *view, const char *path, TurbidError *error);
    bool holds_sweeps, holds_elements;
} TallyFormat;

static const TallyFormat TALLY_FORMATS[] = {
    {".csv", csv_export, .holds_sweeps = true, .holds_elements = true},
    {".vtu", vtu_export, .holds_elements = true},
    {".nii", .write = nifti_export},
    {".nii.gz", .write = nifti_export},
    {".mc2", .write = mcx_volume_export},
    {".jnii", .write = mcx_volume_export},
    {".bnii", .write = mcx_volume_export}};

static bool write_view(View *view, const TallyFormat *format, const char *const *at, const char *path,
                       TurbidError *error) {
    if (is_on_elements(view->tally) && !format->holds_elements)
        return refuse(
            error,
            "the tally %s is on the elements of a mesh, but a %s holds a grid; export it as .vtu or .csv",
            view->series.name, format->extension);
    for (; at && *at; at++)
        TRY(format->write == mcx_volume_export ? places_hold(&view->places, *at, error)
                                               : view_hold(view, *at, error));
    if (!format->holds_sweeps) TRY(view_choose_point(view, error));
    return format->write(view, path, error);
}

static bool export_tally(const ResultSource *source, const ViewOptions *options, const char *path,
                         TurbidError *error) {
    if (names_mcx_photons(path)) return mcx_photons_export(source, options, path, error);
    const TallyFormat *format = NULL;
    for (size_t i = 0; i < sizeof TALLY_FORMATS / sizeof *TALLY_FORMATS; i++)
        if (has_extension(path, TALLY_FORMATS[i].extension)) format = &TALLY_FORMATS[i];
    if (!format)
        return refuse(error,
                      "cannot export to '%s': the name must end in .csv, .vtu, .nii, .nii.gz or .mc2, or in "
                      "MCX's .jnii, .bnii, .mch, .jdat, .jdt or .jdb",
                      path);
    TRY(result_check_transport(source->name, source->result, error));
    SummaryArray array;
    if (summary_view_find(source->result, options->tally, &array)) {
        SummaryView of_array;
        return summary_view_create(&of_array, source, &array, options, error) &&
               summary_csv_export(&of_array, path, error);
    }
    View view;
    const bool ok =
        view_create(&view, source, options, error) && write_view(&view, format, options->at, path, error);
    view_close(&view);
    return ok;
}

static bool export_orders(const ResultSource *source, const ViewOptions *options, const char *path,
                          TurbidError *error) {
    OrdersView view;
    const bool ok =
        orders_view_create(&view, source, options, error) && orders_csv_export(&view, path, error);
    orders_view_close(&view);
    return ok;
}

typedef bool (*Exporter)(const ResultSource *source, const ViewOptions *options, const char *path,
                         TurbidError *error);
static const Exporter EXPORTERS[] = {[PROBLEM_TRANSPORT] = export_tally, [PROBLEM_GRATING] = export_orders};
_Static_assert(sizeof EXPORTERS / sizeof *EXPORTERS == PROBLEM_KINDS, "every kind of result can be exported");

bool analysis_export(const ResultSource *source, const ViewOptions *options, const char *path,
                     TurbidError *error) {
    TRY(source_check_output(source, path, error));
    const locale_t previous = enter_c_locale();
    const bool ok = EXPORTERS[source->result->kind](source, options, path, error);
    leave_c_locale(previous);
    return ok;
}
