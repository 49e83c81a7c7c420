#include "rcwa/sweep.h"

#include "config/grid.h"
#include "tally/block_map.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An item's counters. Efficiencies take two: the total's, and then each order's. */
enum { COUNTER_SOLVED, COUNTER_REUSED, COUNTER_TOTAL, COUNTER_ORDERS = COUNTER_TOTAL + 2 };
/* These follow the orders, and are followed by three for the polarization of each. */
enum { TAIL_ERROR, TAIL_ORDERS, TAIL_UNCONVERGED, TAIL_COUNTERS };

static bool leaves_modes_alone(const SweptKey *key) {
    static const char *const PATTERNS[] = {"grating.layers.*.thickness", "grating.n_below*",
                                           "light.polarization", "tolerance", "max_orders"};
    for (size_t i = 0; i < sizeof PATTERNS / sizeof *PATTERNS; i++)
        if (fnmatch(PATTERNS[i], key->name, 0) == 0) return true;
    return key->is_label;
}

bool gratings_create(GratingInput *input, GratingSweep *gratings, TurbidError *error) {
    *gratings = (GratingSweep){.input = input, .affinity = 1};
    if (!input) return false;
    const SweepGrid *grid = grating_input_grid(input);
    gratings->points = grid_points(grid);
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) gratings->is_inner[axis] = true;
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        gratings->is_inner[key->axis] &= leaves_modes_alone(key);
    for (uint32_t axis = 0; axis < grid->axis_count; axis++)
        if (gratings->is_inner[axis]) gratings->affinity *= grid->sizes[axis];
    gratings->text = grating_input_to_yaml(input);
    gratings->owners = malloc(sizeof *gratings->owners);
    if (gratings->owners) atomic_init(gratings->owners, 1);
    return (gratings->text && gratings->owners) || fail(error, "out of memory");
}

GratingSweep gratings_share(const GratingSweep *gratings) {
    ++*gratings->owners;
    return *gratings;
}

void gratings_free(GratingSweep *gratings) {
    if (!gratings->owners || --*gratings->owners == 0) {
        grating_input_free(gratings->input);
        free(gratings->text);
        free(gratings->owners);
    }
    *gratings = (GratingSweep){0};
}

static void widen(OrderBox *box, OrderBox other) {
    for (size_t axis = 0; axis < 2; axis++) {
        if (other.first[axis] < box->first[axis]) box->first[axis] = other.first[axis];
        if (other.last[axis] > box->last[axis]) box->last[axis] = other.last[axis];
    }
}

bool gratings_check(GratingSweep *gratings, uint32_t threads, uint64_t *bytes, TurbidError *error) {
    bool ok = true;
    *bytes = 0;
    for (uint64_t point = 0; ok && point < gratings->points; point++) {
        Grating grating;
        ok = grating_input_point(gratings->input, point, &grating, error);
        uint64_t own = 0;
        if (ok && !convergence_check(&grating, threads, &own, error)) {
            grid_blame(grating_input_grid(gratings->input), point, error);
            ok = false;
        }
        if (own > *bytes) *bytes = own;
        if (ok) widen(&gratings->box, propagating_orders(&grating));
        grating_free(&grating);
    }
    gratings->has_box = ok;
    return ok;
}

uint64_t gratings_point(const GratingSweep *gratings, uint64_t item) {
    return grid_join(grating_input_grid(gratings->input), gratings->is_inner,
                     (Split){item / gratings->affinity, item % gratings->affinity});
}

static uint64_t gratings_item(const GratingSweep *gratings, uint64_t point) {
    const Split split = grid_split(grating_input_grid(gratings->input), gratings->is_inner, point);
    return split.outer * gratings->affinity + split.inner;
}

static uint64_t tail_counter(OrderBox box) { return COUNTER_ORDERS + 2 * box_orders(box); }

static uint64_t polarization_counter(OrderBox box, uint64_t order) {
    return tail_counter(box) + TAIL_COUNTERS + 3 * order;
}

uint64_t gratings_width(const GratingSweep *gratings) {
    const OrderBox box = gratings->box;
    return gratings->lacks_truncation ? tail_counter(box) : polarization_counter(box, box_orders(box));
}

uint64_t gratings_counters(const GratingSweep *gratings) {
    return gratings->points * (gratings_width(gratings) + 1);
}

size_t gratings_blocks(const GratingSweep *gratings, Block *blocks) {
    const OrderBox box = gratings->box;
    const uint64_t tail = tail_counter(box), rows = (uint64_t)(box.last[0] - box.first[0]) + 1;
    const Block all[] = {{"eigenproblems", 1, {2}, COUNTER_SOLVED, 1},
                         {"totals", 1, {2}, COUNTER_TOTAL, QUANTUM_OF_BITS},
                         {"orders", 3, {rows, box_orders(box) / rows, 2}, COUNTER_ORDERS, QUANTUM_OF_BITS},
                         {"truncation_error", 1, {1}, tail + TAIL_ERROR, QUANTUM_OF_BITS},
                         {"highest_order", 1, {1}, tail + TAIL_ORDERS, 1},
                         {"unconverged", 1, {1}, tail + TAIL_UNCONVERGED, 1},
                         {POLARIZATION_BLOCK,
                          3,
                          {rows, box_orders(box) / rows, 3},
                          polarization_counter(box, 0),
                          QUANTUM_OF_BITS}};
    const size_t count = sizeof all / sizeof *all - (gratings->lacks_truncation ? TAIL_COUNTERS + 1 : 0);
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

void gratings_deposit(const Diffraction *diffraction, Truncation truncation, Batch *batch) {
    batch_add(batch, COUNTER_SOLVED, diffraction->eigenproblems_solved);
    batch_add(batch, COUNTER_REUSED, diffraction->eigenproblems_reused);
    deposit(batch, COUNTER_TOTAL, diffraction->total);
    for (size_t i = 0; i < box_orders(diffraction->box); i++)
        deposit(batch, COUNTER_ORDERS + 2 * i, diffraction->orders[i]);
    const uint64_t tail = tail_counter(diffraction->box);
    deposit_real(batch, tail + TAIL_ERROR, truncation.error);
    batch_add(batch, tail + TAIL_ORDERS, truncation.orders);
    batch_add(batch, tail + TAIL_UNCONVERGED, truncation.is_unconverged);
    for (size_t i = 0; i < 3 * box_orders(diffraction->box); i++)
        deposit_real(batch, polarization_counter(diffraction->box, 0) + i,
                     diffraction->orders[i / 3].polarization[i % 3]);
}

/* One point's counters. */
typedef struct {
    const Sums *sums;
    uint64_t first;
    bool is_solved;
} Counters;

static Counters counters_of(const GratingSweep *gratings, const Sums *sums, uint64_t point) {
    const uint64_t width = gratings_width(gratings), first = gratings_item(gratings, point) * (width + 1);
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
    return (Efficiency){.reflected = real_at(counters, counter),
                        .transmitted = real_at(counters, counter + 1)};
}

Diffraction gratings_totals(const GratingSweep *gratings, const Sums *sums, uint64_t point) {
    const Counters counters = counters_of(gratings, sums, point);
    return (Diffraction){gratings->box, NULL, efficiency_at(counters, COUNTER_TOTAL),
                         count_at(counters, COUNTER_SOLVED), count_at(counters, COUNTER_REUSED)};
}

Efficiency gratings_order(const GratingSweep *gratings, const Sums *sums, uint64_t point, uint64_t order) {
    const Counters counters = counters_of(gratings, sums, point);
    Efficiency efficiency = efficiency_at(counters, COUNTER_ORDERS + 2 * order);
    for (size_t i = 0; i < 3 && !gratings->lacks_truncation; i++)
        efficiency.polarization[i] = real_at(counters, polarization_counter(gratings->box, order) + i);
    return efficiency;
}

Truncation gratings_truncation(const GratingSweep *gratings, const Sums *sums, uint64_t point) {
    if (gratings->lacks_truncation) return (Truncation){.error = NAN};
    const Counters counters = counters_of(gratings, sums, point);
    const uint64_t tail = tail_counter(gratings->box);
    return (Truncation){real_at(counters, tail + TAIL_ERROR), count_at(counters, tail + TAIL_ORDERS),
                        count_at(counters, tail + TAIL_UNCONVERGED) > 0};
}

GratingOverview gratings_overview(const GratingSweep *gratings, const Sums *sums) {
    GratingOverview overview = {.least_orders = UINT64_MAX};
    for (uint64_t point = 0; point < gratings->points; point++) {
        const Diffraction totals = gratings_totals(gratings, sums, point);
        if (isnan(totals.total.reflected)) continue;
        const Truncation truncation = gratings_truncation(gratings, sums, point);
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
