#include "analysis/export/writers.h"
#include "formats/csv/cells.h"
#include "formats/export_file.h"

#define ORDER_COLUMN_NAMES "order_m,order_n"

static bool write_rows(FILE *stream, OrdersView *view, uint64_t point, TurbidError *error) {
    const double *values[SIDE_COUNT];
    double totals[SIDE_COUNT], truncation;
    if (!stored_truncation_read(&view->stored, point, &truncation, error)) return false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (!stored_orders_read(&view->stored, side, point, &values[side], error) ||
            !stored_total_read(&view->stored, side, point, &totals[side], error))
            return false;
    for (size_t i = view->first_order; i < view->end_order; i++) {
        const Order order = box_order(view->stored.box, i);
        csv_write_point(stream, view->places.grid, point);
        fprintf(stream, "%d,%d", order.m, order.n);
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (side >= view->first_side && side <= view->last_side)
                fprintf(stream, ",%.17g,%.17g", values[side][i], totals[side]);
        fprintf(stream, ",%.17g\n", truncation);
    }
    return true;
}

static bool write_table(FILE *stream, void *content, TurbidError *error) {
    OrdersView *view = content;
    csv_write_keys(stream, view->places.grid);
    fputs(ORDER_COLUMN_NAMES, stream);
    for (Side side = view->first_side; side <= view->last_side; side++)
        fprintf(stream, ",%s,total_%s", SIDE_NAMES[side], SIDE_NAMES[side]);
    fputs(",truncation_error\n", stream);
    for (uint64_t i = 0; i < places_count(&view->places) && !ferror(stream); i++)
        if (!write_rows(stream, view, places_point(&view->places, i), error)) return false;
    return true;
}

bool orders_csv_export(OrdersView *view, const char *path, TurbidError *error) {
    static const Format FORMAT = {".csv", ORDER_COLUMN_NAMES ",", "a table of orders that turbid exported"};
    if (!format_matches(&FORMAT, path))
        return refuse(error, "cannot export a grating to '%s': the name must end in .csv", path);
    return format_write(&FORMAT, path, write_table, view, error);
}
