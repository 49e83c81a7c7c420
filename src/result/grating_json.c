#include "result/grating_json.h"

static void put_run(Json line, const Summary *summary) {
    put_text(line, "status", summary->status);
    put_count(line, "points", summary->photons);
    put_count(line, "points_requested", summary->photons_requested);
    put_count(line, "points_resumed", summary->photons_resumed);
    put_count(line, "ranks", summary->ranks);
    put_count(line, "ranks_lost", summary->ranks_lost);
    put_count(line, "threads", summary->threads);
    put_real(line, "seconds", summary->seconds);
}

char *gratings_summary_json(const Summary *summary) {
    bool failed;
    const Json line = json_line_begin(&failed);
    put_run(line, summary);
    return json_line_finish(line);
}

static void put_efficiency(Json object, Efficiency efficiency) {
    put_real(object, "reflected", efficiency.reflected);
    put_real(object, "transmitted", efficiency.transmitted);
}

static void put_truncation(Json line, const Result *result, const Grating *grating, uint64_t point) {
    const Truncation truncation = gratings_truncation(&result->gratings, &result->sums, point);
    put_real(line, "truncation_error", truncation.error);
    put_count(line, "highest_order", grating->tolerance > 0 ? truncation.orders : grating->orders);
    if (grating->tolerance > 0) put_flag(line, "converged", truncation.error <= grating->tolerance);
}

static void put_orders(Json line, const Result *result, const Grating *grating, uint64_t point) {
    const Json list = put_list(line, "orders");
    const OrderBox *box = &result->gratings.box;
    uint64_t order = 0;
    for (int32_t m = box->first[0]; m <= box->last[0]; m++)
        for (int32_t n = box->first[1]; n <= box->last[1]; n++, order++) {
            if (!order_propagates(grating, m, n)) continue;
            const Json object = put_object(list, NULL), indices = put_list(object, "order");
            put_integer(indices, NULL, m);
            put_integer(indices, NULL, n);
            put_efficiency(object, gratings_order(&result->gratings, &result->sums, point, order));
        }
}

static char *point_json(const Result *result, const Grating *grating, uint64_t point) {
    const SweepGrid *grid = grating_input_grid(result->gratings.input);
    const Diffraction totals = gratings_totals(&result->gratings, &result->sums, point);
    bool failed;
    const Json line = json_line_begin(&failed);
    if (grid->key_count) put_point(line, grid, point);
    put_efficiency(line, totals.total);
    put_truncation(line, result, grating, point);
    put_orders(line, result, grating, point);
    put_count(line, "eigenproblems_solved", totals.eigenproblems_solved);
    put_count(line, "eigenproblems_reused", totals.eigenproblems_reused);
    put_run(line, &result->summary);
    return json_line_finish(line);
}

char *gratings_point_json(const Result *result, uint64_t point, TurbidError *error) {
    Grating grating;
    char *text = NULL;
    if (grating_input_point(result->gratings.input, point, &grating, error)) {
        text = point_json(result, &grating, point);
        if (!text) error_set(error, TURBID_FAILED, "out of memory");
    }
    grating_free(&grating);
    return text;
}
