#include "result/grating_json.h"

#include <inttypes.h>

void gratings_print_run(FILE *stream, const Summary *summary) {
    fprintf(stream,
            "\"status\": \"%s\", \"points\": %" PRIu64 ", \"points_requested\": %" PRIu64
            ", \"points_resumed\": %" PRIu64 ", \"ranks\": %" PRIu64 ", \"ranks_lost\": %" PRIu64
            ", \"threads\": %" PRIu64 ", \"seconds\": ",
            summary->status, summary->photons, summary->photons_requested, summary->photons_resumed,
            summary->ranks, summary->ranks_lost, summary->threads);
    print_real(stream, summary->seconds);
}

static void print_efficiency(FILE *stream, Efficiency efficiency) {
    fputs("\"reflected\": ", stream);
    print_real(stream, efficiency.reflected);
    fputs(", \"transmitted\": ", stream);
    print_real(stream, efficiency.transmitted);
}

static void print_truncation(FILE *stream, const Result *result, const Grating *grating, uint64_t point) {
    const Truncation truncation = gratings_truncation(&result->gratings, &result->sums, point);
    fputs(", \"truncation_error\": ", stream);
    print_real(stream, truncation.error);
    fprintf(stream, ", \"highest_order\": %" PRIu64,
            grating->tolerance > 0 ? truncation.orders : grating->orders);
    if (grating->tolerance > 0)
        fprintf(stream, ", \"converged\": %s", truncation.error <= grating->tolerance ? "true" : "false");
}

static void print_orders(FILE *stream, const Result *result, const Grating *grating, uint64_t point) {
    const OrderBox *box = &result->gratings.box;
    uint64_t order = 0, printed = 0;
    for (int32_t m = box->first[0]; m <= box->last[0]; m++)
        for (int32_t n = box->first[1]; n <= box->last[1]; n++, order++) {
            if (!order_propagates(grating, m, n)) continue;
            fprintf(stream, "%s{\"order\": [%" PRId32 ", %" PRId32 "], ", printed++ ? ", " : "", m, n);
            print_efficiency(stream, gratings_order(&result->gratings, &result->sums, point, order));
            fputc('}', stream);
        }
}

bool gratings_print_point(FILE *stream, const Result *result, uint64_t point, TurbidError *error) {
    const GratingSweep *gratings = &result->gratings;
    const SweepGrid *grid = grating_input_grid(gratings->input);
    Grating grating;
    const bool ok = grating_input_point(gratings->input, point, &grating, error);
    if (ok) {
        const Diffraction totals = gratings_totals(gratings, &result->sums, point);
        fputc('{', stream);
        if (grid->key_count) print_point(stream, grid, point);
        print_efficiency(stream, totals.total);
        print_truncation(stream, result, &grating, point);
        fputs(", \"orders\": [", stream);
        print_orders(stream, result, &grating, point);
        fprintf(stream, "], \"eigenproblems_solved\": %" PRIu64 ", \"eigenproblems_reused\": %" PRIu64 ", ",
                totals.eigenproblems_solved, totals.eigenproblems_reused);
        gratings_print_run(stream, &result->summary);
        fputs("}\n", stream);
    }
    grating_free(&grating);
    return ok;
}
