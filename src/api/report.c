#include "api/report.h"

#include "backend/backend.h"

#include <inttypes.h>
#include <stdlib.h>

bool report_line(const Report *report, char *line, TurbidError *error) {
    if (!line) return fail(error, "out of memory");
    fprintf(report->out, "%s\n", line);
    free(line);
    return true;
}

void report_sweep(FILE *out, const SweepGrid *grid) {
    fprintf(out, "sweep of %" PRIu64 " point%s; " OPTION("json") " prints a line for each:\n",
            grid_points(grid), plural(grid_points(grid)));
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        fprintf(out, "  %s: %" PRIu64 " from %s to %s\n", key->name, grid->sizes[key->axis], key->values[0],
                key->values[grid->sizes[key->axis] - 1]);
}

bool report_result(Report *report, const Result *result, TurbidError *error) {
    static bool (*const REPORTS[PROBLEM_KINDS])(const Report *, const Result *, TurbidError *) = {
        [PROBLEM_TRANSPORT] = report_transport, [PROBLEM_GRATING] = report_gratings};
    Printer printer;
    TRY(printer_open(&printer, report->listener, error));
    report->out = printer.stream;
    const bool ok = REPORTS[result->kind](report, result, error);
    report->out = NULL;
    printer_close(&printer);
    return ok;
}

bool fail_as_unfinished(const char *folder, const Result *result, TurbidError *error) {
    const Summary *summary = &result->summary;
    const char *items = problem_words(result_problem(result)).items;
    const char *advice =
        summary->physics_version == PHYSICS_VERSION
            ? "its command resumes it"
            : "another physics version cannot resume it, but 'turbid merge' makes a result of it";
    if (folder)
        error_set(error, TURBID_UNFINISHED,
                  "the run is unfinished: %s holds %" PRIu64 " of %" PRIu64 " %s; %s", folder,
                  summary->photons, summary->photons_requested, items, advice);
    else
        error_set(error, TURBID_UNFINISHED, "the run was stopped after %" PRIu64 " of %" PRIu64 " %s",
                  summary->photons, summary->photons_requested, items);
    return false;
}
