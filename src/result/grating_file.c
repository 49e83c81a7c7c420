#include "result/grating_file.h"

#include "result/scales.h"

#include <math.h>
#include <stdlib.h>

static void add_orders(Container *file, Axes *axes, OrderBox box, size_t axis) {
    const size_t count = (size_t)(box.last[axis] - box.first[axis]) + 1;
    double *orders = calloc(count, sizeof *orders);
    for (size_t i = 0; orders && i < count; i++) orders[i] = box.first[axis] + (double)i;
    axes_add_numbers(file, axes, axis ? "n" : "m", "1", orders, count);
    free(orders);
}

/* Two numbers for an element of a group's arrays. */
typedef void (*PairReader)(const Result *result, uint64_t element, double pair[2]);

static void order_pair(const Result *result, uint64_t element, double pair[2]) {
    const uint64_t each = box_orders(result->gratings.box);
    const Efficiency order = gratings_order(&result->gratings, &result->sums, element / each, element % each);
    pair[0] = order.reflected;
    pair[1] = order.transmitted;
}

static void total_pair(const Result *result, uint64_t point, double pair[2]) {
    const Efficiency total = gratings_totals(&result->gratings, &result->sums, point).total;
    pair[0] = total.reflected;
    pair[1] = total.transmitted;
}

static void truncation_pair(const Result *result, uint64_t point, double pair[2]) {
    const GratingSweep *gratings = &result->gratings;
    const Truncation truncation = gratings_truncation(gratings, &result->sums, point);
    total_pair(result, point, pair);
    pair[1] = gratings->lacks_truncation || isnan(pair[0]) ? NAN : (double)truncation.orders;
    pair[0] = truncation.error;
}

static void write_pair(Container *file, const Axes *axes, const char *const names[2], PairReader pair_at,
                       const Result *result) {
    double *values = calloc(CHUNK_ELEMENTS, 2 * sizeof *values);
    require(file, values != NULL);
    const Array arrays[] = {quantity_create(file, axes, names[0], "1", false),
                            quantity_create(file, axes, names[1], "1", false)};
    for (Range span = {0}; values && span.end < shape_elements(&axes->shape) && !file->failed;) {
        span = chunk_at(&axes->shape, span.end);
        for (uint64_t i = span.first; i < span.end; i++) {
            double pair[2];
            pair_at(result, i, pair);
            values[i - span.first] = pair[0];
            values[CHUNK_ELEMENTS + i - span.first] = pair[1];
        }
        for (size_t i = 0; i < 2; i++) array_write(file, &arrays[i], span, values + i * CHUNK_ELEMENTS);
    }
    for (size_t i = 0; i < 2; i++) release(file, arrays[i].dataset);
    free(values);
}

void efficiencies_write(Container *file, const Result *result) {
    static const char *const SIDES[] = {"reflected", "transmitted"};
    static const char *const TRUNCATION[] = {"truncation_error", "highest_order"};
    const SweepGrid *grid = grating_input_grid(result->gratings.input);
    Axes totals = axes_create(file, file->root, "totals", grid);
    write_pair(file, &totals, SIDES, total_pair, result);
    write_pair(file, &totals, TRUNCATION, truncation_pair, result);
    axes_close(file, &totals);
    Axes orders = axes_create(file, file->root, "orders", grid);
    for (size_t axis = 0; axis < 2; axis++) add_orders(file, &orders, result->gratings.box, axis);
    write_pair(file, &orders, SIDES, order_pair, result);
    axes_close(file, &orders);
}
