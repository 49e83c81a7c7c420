#include "cli/report.h"
#include "result/grating_json.h"

#include <inttypes.h>

static bool print_orders(const Result *result, TurbidError *error) {
    const GratingSweep *gratings = &result->gratings;
    Grating grating;
    const bool ok = grating_input_point(gratings->input, 0, &grating, error);
    if (ok) puts("  order       reflected    transmitted");
    uint64_t order = 0;
    for (int32_t m = gratings->box.first[0]; ok && m <= gratings->box.last[0]; m++)
        for (int32_t n = gratings->box.first[1]; n <= gratings->box.last[1]; n++, order++) {
            const Efficiency efficiency = gratings_order(gratings, &result->sums, 0, order);
            if (order_propagates(&grating, m, n))
                printf("  %4" PRId32 " %4" PRId32 "   %.8f   %.8f\n", m, n, efficiency.reflected,
                       efficiency.transmitted);
        }
    const Efficiency total = gratings_totals(gratings, &result->sums, 0).total;
    if (ok) printf("  all         %.8f   %.8f\n", total.reflected, total.transmitted);
    grating_free(&grating);
    return ok;
}

static void print_heading(const char *path, const Summary *summary, const GratingOverview *overview) {
    printf("%s: %s, %" PRIu64 " grating%s in %.3g s; eigenproblems: %" PRIu64 " solved, %" PRIu64 " reused\n",
           path, summary->status, summary->photons, summary->photons == 1 ? "" : "s", summary->seconds,
           overview->eigenproblems_solved, overview->eigenproblems_reused);
}

static void print_truncation(const Result *result, const GratingOverview *overview) {
    const uint64_t solved = result->summary.photons;
    if (!solved) return;
    fputs("  truncation error ", stdout);
    if (overview->unknown == solved)
        fputs("unknown", stdout);
    else
        printf("%s%.1e", solved > 1 ? "up to " : "", overview->error);
    if (overview->unknown && overview->unknown < solved)
        printf(", and unknown at %" PRIu64 " points", overview->unknown);
    if (!result->gratings.lacks_truncation) {
        printf(", with orders %" PRIu64, overview->least_orders);
        if (overview->most_orders > overview->least_orders) printf(" to %" PRIu64, overview->most_orders);
        if (overview->unknown) fputs("; too few orders cannot be judged", stdout);
    }
    if (overview->unconverged && solved == 1) fputs("; NOT CONVERGED", stdout);
    if (overview->unconverged && solved > 1) printf("; %" PRIu64 " NOT CONVERGED", overview->unconverged);
    putchar('\n');
}

bool report_gratings(const char *path, const Result *result, bool as_json, TurbidError *error) {
    const SweepGrid *grid = grating_input_grid(result->gratings.input);
    const bool is_done = summary_is_done(&result->summary);
    if (!as_json) {
        const GratingOverview overview = gratings_overview(&result->gratings, &result->sums);
        print_heading(path, &result->summary, &overview);
        if (grid->key_count) report_sweep(grid);
        if (!grid->key_count && is_done && !print_orders(result, error)) return false;
        print_truncation(result, &overview);
        return true;
    }
    bool ok = true;
    for (uint64_t point = 0; ok && is_done && point < result->gratings.points; point++)
        ok = gratings_print_point(stdout, result, point, error);
    return ok && (is_done || report_json(result, error));
}
