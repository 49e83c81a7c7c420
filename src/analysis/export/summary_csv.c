/* One of the summary's arrays as a table. */
#include "analysis/export/writers.h"
#include "formats/csv/cells.h"

static bool write_row(FILE *stream, const SummaryView *view, uint64_t point,
                      const uint64_t places[ARRAY_AXES], TurbidError *error) {
    Estimate value;
    TRY(summary_view_read(view, point, places, &value, error));
    csv_write_point(stream, view->places.grid, point);
    for (size_t axis = 0; axis < ARRAY_AXES; axis++) {
        if (summary_view_lags(view, axis))
            fprintf(stream, "%.17g,", summary_view_lags(view, axis)[places[axis]]);
        else if (summary_view_axis_name(view, axis))
            csv_write_name(stream, summary_view_place_name(view, axis, places[axis]).chars);
    }
    fprintf(stream, "%.17g,%.17g\n", value.mean, value.error);
    return true;
}

static bool write_table(FILE *stream, void *content, TurbidError *error) {
    const SummaryView *view = content;
    csv_write_keys(stream, view->places.grid);
    for (size_t axis = 0; axis < ARRAY_AXES; axis++)
        if (summary_view_axis_name(view, axis))
            fprintf(stream, "%s%s,", summary_view_axis_name(view, axis),
                    summary_view_lags(view, axis) ? " (s)" : "");
    fprintf(stream, "mean (%s),stderr (%s)\n", view->units, view->units);
    const Range sources = view->kept[ARRAY_SOURCE], entries = view->kept[ARRAY_ENTRY];
    for (uint64_t i = 0; i < places_count(&view->places) && !ferror(stream); i++)
        for (uint64_t source = sources.first; source < sources.end; source++)
            for (uint64_t entry = entries.first; entry < entries.end; entry++)
                TRY(write_row(stream, view, places_point(&view->places, i), (const uint64_t[]){source, entry},
                              error));
    return true;
}

bool summary_csv_export(SummaryView *view, const char *path, TurbidError *error) {
    if (!format_matches(&FORMAT_CSV, path))
        return refuse(error, "%s is not on a grid in space; export it as .csv", view->array.name);
    return format_write(&FORMAT_CSV, path, write_table, view, error);
}
