/* The summary of a grating's efficiencies. */
#include "api/report.h"
#include "config/grid.h"
#include "result/grating_json.h"

#include <inttypes.h>

static bool print_orders(FILE *out, const Result *result, TurbidError *error) {
    const GratingSweep *gratings = &result->gratings;
    Grating grating;
    const bool ok = grating_input_point(gratings->input, 0, &grating, error);
    if (ok) fputs("  order       reflected    transmitted\n", out);
    uint64_t order = 0;
    for (int32_t m = gratings->box.first[0]; ok && m <= gratings->box.last[0]; m++)
        for (int32_t n = gratings->box.first[1]; n <= gratings->box.last[1]; n++, order++) {
            const Efficiency efficiency = gratings_order(gratings, &result->sums, 0, order);
            if (order_propagates(&grating, m, n))
                fprintf(out, "  %4" PRId32 " %4" PRId32 "   %.8f   %.8f\n", m, n, efficiency.reflected,
                        efficiency.transmitted);
        }
    const Efficiency total = gratings_totals(gratings, &result->sums, 0).total;
    if (ok) fprintf(out, "  all         %.8f   %.8f\n", total.reflected, total.transmitted);
    grating_free(&grating);
    return ok;
}

static void print_heading(FILE *out, const char *path, const Summary *summary,
                          const GratingOverview *overview) {
    fprintf(out,
            "%s: %s, %" PRIu64 " grating%s in %.3g s; eigenproblems: %" PRIu64 " solved, %" PRIu64
            " reused\n",
            path, summary->status, summary->photons, plural(summary->photons), summary->seconds,
            overview->eigenproblems_solved, overview->eigenproblems_reused);
}

static void print_truncation(FILE *out, const Result *result, const GratingOverview *overview) {
    const uint64_t solved = result->summary.photons;
    if (!solved) return;
    fputs("  truncation error ", out);
    if (overview->unknown == solved)
        fputs("unknown", out);
    else
        fprintf(out, "%s%.1e", solved > 1 ? "up to " : "", overview->error);
    if (overview->unknown && overview->unknown < solved)
        fprintf(out, ", and unknown at %" PRIu64 " points", overview->unknown);
    if (!result->gratings.lacks_truncation) {
        fprintf(out, ", with orders %" PRIu64, overview->least_orders);
        if (overview->most_orders > overview->least_orders)
            fprintf(out, " to %" PRIu64, overview->most_orders);
        if (overview->unknown) fputs("; too few orders cannot be judged", out);
    }
    if (overview->unconverged && solved == 1) fputs("; NOT CONVERGED", out);
    if (overview->unconverged && solved > 1)
        fprintf(out, "; %" PRIu64 " NOT CONVERGED", overview->unconverged);
    fputc('\n', out);
}

bool report_gratings(const Report *report, const Result *result, TurbidError *error) {
    const SweepGrid *grid = grating_input_grid(result->gratings.input);
    const bool is_done = summary_is_done(&result->summary);
    if (!report->as_json) {
        const GratingOverview overview = gratings_overview(&result->gratings, &result->sums);
        print_heading(report->out, report->name, &result->summary, &overview);
        if (grid->key_count) report_sweep(report->out, grid);
        if (!grid->key_count && is_done) TRY(print_orders(report->out, result, error));
        print_truncation(report->out, result, &overview);
        return true;
    }
    if (!is_done) return report_line(report, result_json(result), error);
    for (uint64_t point = 0; point < result->gratings.points; point++) {
        char *line = gratings_point_json(result, point, error);
        TRY(line && report_line(report, line, error));
    }
    return true;
}

bool check_converged(const Result *result, TurbidError *error) {
    const GratingSweep *gratings = &result->gratings;
    const GratingOverview overview = gratings_overview(gratings, &result->sums);
    if (!overview.unconverged) return true;
    const Truncation first = gratings_truncation(gratings, &result->sums, overview.first_unconverged);
    char subject[96] = "the grating did not converge: its";
    if (gratings->points > 1)
        snprintf(subject, sizeof subject,
                 "%" PRIu64 " of %" PRIu64 " points did not converge: the first one's", overview.unconverged,
                 gratings->points);
    error_set(error, TURBID_FAILED,
              "%s truncation error is still %.1e with %" PRIu64
              " orders, the last within the limit; raise max_orders or tolerance",
              subject, first.error, first.orders);
    grid_blame(grating_input_grid(gratings->input), overview.first_unconverged, error);
    return false;
}
