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

enum { MOST_ARRAYS = 5 };
/* One element of each of several arrays. */
typedef void (*RowReader)(const Result *result, uint64_t element, double *row);

static void order_row(const Result *result, uint64_t element, double *row) {
    const uint64_t each = box_orders(result->gratings.box);
    const Efficiency order = gratings_order(&result->gratings, &result->sums, element / each, element % each);
    row[0] = order.reflected;
    row[1] = order.transmitted;
    for (size_t i = 0; i < 3; i++) row[2 + i] = order.polarization[i];
}

static void total_pair(const Result *result, uint64_t point, double *pair) {
    const Efficiency total = gratings_totals(&result->gratings, &result->sums, point).total;
    pair[0] = total.reflected;
    pair[1] = total.transmitted;
}

static void truncation_pair(const Result *result, uint64_t point, double *pair) {
    const GratingSweep *gratings = &result->gratings;
    const Truncation truncation = gratings_truncation(gratings, &result->sums, point);
    total_pair(result, point, pair);
    pair[1] = gratings->lacks_truncation || isnan(pair[0]) ? NAN : (double)truncation.orders;
    pair[0] = truncation.error;
}

static void write_arrays(Container *file, const Axes *axes, const char *const *names, size_t count,
                         RowReader row_at, const Result *result) {
    double *values = calloc(CHUNK_ELEMENTS, count * sizeof *values);
    require(file, values != NULL);
    Array arrays[MOST_ARRAYS];
    for (size_t i = 0; i < count; i++) arrays[i] = quantity_create(file, axes, names[i], "1", false);
    for (Range span = {0}; values && span.end < shape_elements(&axes->shape) && !file->failed;) {
        span = chunk_at(&axes->shape, span.end);
        for (uint64_t i = span.first; i < span.end; i++) {
            double row[MOST_ARRAYS];
            row_at(result, i, row);
            for (size_t j = 0; j < count; j++) values[j * CHUNK_ELEMENTS + i - span.first] = row[j];
        }
        for (size_t i = 0; i < count; i++) array_write(file, &arrays[i], span, values + i * CHUNK_ELEMENTS);
    }
    for (size_t i = 0; i < count; i++) release(file, arrays[i].dataset);
    free(values);
}

void efficiencies_write(Container *file, const Result *result) {
    static const char *const NAMES[] = {"reflected", "transmitted", "q", "u", "v"};
    static const char *const TRUNCATION[] = {"truncation_error", "highest_order"};
    const SweepGrid *grid = grating_input_grid(result->gratings.input);
    Axes totals = axes_create(file, file->root, "totals", grid);
    write_arrays(file, &totals, NAMES, 2, total_pair, result);
    write_arrays(file, &totals, TRUNCATION, 2, truncation_pair, result);
    axes_close(file, &totals);
    Axes orders = axes_create(file, file->root, "orders", grid);
    for (size_t axis = 0; axis < 2; axis++) add_orders(file, &orders, result->gratings.box, axis);
    write_arrays(file, &orders, NAMES, MOST_ARRAYS, order_row, result);
    axes_close(file, &orders);
}
