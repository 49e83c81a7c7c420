#include "grating/survey.h"

#include "input/grid.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An item's counters. Efficiencies take two: the total's, and then each order's. */
enum { COUNTER_SOLVED, COUNTER_REUSED, COUNTER_TOTAL, COUNTER_ORDERS = COUNTER_TOTAL + 2 };
/* These follow the orders. */
enum { TAIL_ERROR, TAIL_ORDERS, TAIL_UNCONVERGED, TAIL_COUNTERS };

static bool leaves_modes_alone(const SweptKey *key) {
    static const char *const PATTERNS[] = {"grating.layers.*.thickness", "grating.n_below*",
                                           "light.polarization", "tolerance", "max_orders"};
    for (size_t i = 0; i < sizeof PATTERNS / sizeof *PATTERNS; i++)
        if (fnmatch(PATTERNS[i], key->name, 0) == 0) return true;
    return key->is_label;
}

bool survey_create(GratingInput *input, Survey *survey, TurbidError *error) {
    *survey = (Survey){.input = input, .kin = 1};
    if (!input) return false;
    const SweepGrid *grid = grating_input_grid(input);
    survey->points = grid_points(grid);
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) survey->is_inner[axis] = true;
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        survey->is_inner[key->axis] &= leaves_modes_alone(key);
    for (uint32_t axis = 0; axis < grid->axis_count; axis++)
        if (survey->is_inner[axis]) survey->kin *= grid->sizes[axis];
    survey->text = grating_input_to_yaml(input);
    return survey->text || fail(error, "out of memory");
}

void survey_free(Survey *survey) {
    if (survey->input) grating_input_free(survey->input);
    free(survey->text);
    *survey = (Survey){0};
}

static void widen(OrderBox *box, OrderBox other) {
    for (size_t axis = 0; axis < 2; axis++) {
        if (other.first[axis] < box->first[axis]) box->first[axis] = other.first[axis];
        if (other.last[axis] > box->last[axis]) box->last[axis] = other.last[axis];
    }
}

bool survey_check(Survey *survey, uint32_t threads, uint64_t *bytes, TurbidError *error) {
    bool ok = true;
    *bytes = 0;
    for (uint64_t point = 0; ok && point < survey->points; point++) {
        Grating grating;
        ok = grating_input_point(survey->input, point, &grating, error);
        uint64_t own = 0;
        if (ok && !convergence_check(&grating, threads, &own, error)) {
            grid_blame(grating_input_grid(survey->input), point, error);
            ok = false;
        }
        if (own > *bytes) *bytes = own;
        if (ok) widen(&survey->box, propagating_orders(&grating));
        grating_free(&grating);
    }
    return ok;
}

uint64_t survey_point(const Survey *survey, uint64_t item) {
    return grid_join(grating_input_grid(survey->input), survey->is_inner,
                     (Split){item / survey->kin, item % survey->kin});
}

static uint64_t survey_item(const Survey *survey, uint64_t point) {
    const Split split = grid_split(grating_input_grid(survey->input), survey->is_inner, point);
    return split.outer * survey->kin + split.inner;
}

static uint64_t tail_counter(OrderBox box) { return COUNTER_ORDERS + 2 * box_orders(box); }

uint64_t survey_width(const Survey *survey) {
    return tail_counter(survey->box) + (survey->lacks_truncation ? 0 : TAIL_COUNTERS);
}

uint64_t survey_counters(const Survey *survey) { return survey->points * (survey_width(survey) + 1); }

size_t survey_blocks(const Survey *survey, Block *blocks) {
    const OrderBox box = survey->box;
    const uint64_t tail = tail_counter(box), rows = (uint64_t)(box.last[0] - box.first[0]) + 1;
    const Block all[] = {{"eigenproblems", 1, {2}, COUNTER_SOLVED, 1},
                         {"totals", 1, {2}, COUNTER_TOTAL, QUANTUM_OF_BITS},
                         {"orders", 3, {rows, box_orders(box) / rows, 2}, COUNTER_ORDERS, QUANTUM_OF_BITS},
                         {"truncation_error", 1, {1}, tail + TAIL_ERROR, QUANTUM_OF_BITS},
                         {"highest_order", 1, {1}, tail + TAIL_ORDERS, 1},
                         {"unconverged", 1, {1}, tail + TAIL_UNCONVERGED, 1}};
    const size_t count = sizeof all / sizeof *all - (survey->lacks_truncation ? TAIL_COUNTERS : 0);
    if (blocks) memcpy(blocks, all, count * sizeof *all);
    return count;
}

static void deposit_real(Batch *batch, uint64_t counter, double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    batch_add(batch, counter, bits);
}

static void deposit(Batch *batch, uint64_t counter, Efficiency efficiency) {
    deposit_real(batch, counter, efficiency.reflected);
    deposit_real(batch, counter + 1, efficiency.transmitted);
}

void survey_deposit(const Diffraction *diffraction, Truncation truncation, Batch *batch) {
    batch_add(batch, COUNTER_SOLVED, diffraction->eigenproblems_solved);
    batch_add(batch, COUNTER_REUSED, diffraction->eigenproblems_reused);
    deposit(batch, COUNTER_TOTAL, diffraction->total);
    for (size_t i = 0; i < box_orders(diffraction->box); i++)
        deposit(batch, COUNTER_ORDERS + 2 * i, diffraction->orders[i]);
    const uint64_t tail = tail_counter(diffraction->box);
    deposit_real(batch, tail + TAIL_ERROR, truncation.error);
    batch_add(batch, tail + TAIL_ORDERS, truncation.orders);
    batch_add(batch, tail + TAIL_UNCONVERGED, truncation.is_unconverged);
}

/* One point's counters. */
typedef struct {
    const Sums *sums;
    uint64_t first;
    bool is_solved;
} Counters;

static Counters counters_of(const Survey *survey, const Sums *sums, uint64_t point) {
    const uint64_t width = survey_width(survey), first = survey_item(survey, point) * (width + 1);
    return (Counters){sums, first, sums_at(sums, first + width).sum.low > 0};
}

static uint64_t count_at(Counters counters, uint64_t counter) {
    return sums_at(counters.sums, counters.first + counter).sum.low;
}

static double real_at(Counters counters, uint64_t counter) {
    const uint64_t bits = count_at(counters, counter);
    double value;
    memcpy(&value, &bits, sizeof value);
    return counters.is_solved ? value : NAN;
}

static Efficiency efficiency_at(Counters counters, uint64_t counter) {
    return (Efficiency){real_at(counters, counter), real_at(counters, counter + 1)};
}

Diffraction survey_totals(const Survey *survey, const Sums *sums, uint64_t point) {
    const Counters counters = counters_of(survey, sums, point);
    return (Diffraction){survey->box, NULL, efficiency_at(counters, COUNTER_TOTAL),
                         count_at(counters, COUNTER_SOLVED), count_at(counters, COUNTER_REUSED)};
}

Efficiency survey_order(const Survey *survey, const Sums *sums, uint64_t point, uint64_t order) {
    return efficiency_at(counters_of(survey, sums, point), COUNTER_ORDERS + 2 * order);
}

Truncation survey_truncation(const Survey *survey, const Sums *sums, uint64_t point) {
    if (survey->lacks_truncation) return (Truncation){.error = NAN};
    const Counters counters = counters_of(survey, sums, point);
    const uint64_t tail = tail_counter(survey->box);
    return (Truncation){real_at(counters, tail + TAIL_ERROR), count_at(counters, tail + TAIL_ORDERS),
                        count_at(counters, tail + TAIL_UNCONVERGED) > 0};
}

SurveyOverview survey_overview(const Survey *survey, const Sums *sums) {
    SurveyOverview overview = {.least_orders = UINT64_MAX};
    for (uint64_t point = 0; point < survey->points; point++) {
        const Diffraction totals = survey_totals(survey, sums, point);
        if (isnan(totals.total.reflected)) continue;
        const Truncation truncation = survey_truncation(survey, sums, point);
        overview.eigenproblems_solved += totals.eigenproblems_solved;
        overview.eigenproblems_reused += totals.eigenproblems_reused;
        if (truncation.is_unconverged && !overview.unconverged++) overview.first_unconverged = point;
        overview.unknown += isnan(truncation.error) != 0;
        overview.error = fmax(overview.error, truncation.error);
        if (truncation.orders < overview.least_orders) overview.least_orders = truncation.orders;
        if (truncation.orders > overview.most_orders) overview.most_orders = truncation.orders;
    }
    return overview;
}
