#include "analysis/view/orders_view.h"

#include "analysis/view/format.h"
#include "config/words.h"
#include "formats/csv/cells.h"

#include <stdlib.h>
#include <string.h>

#define ORDER_COLUMN_NAMES "order_m,order_n"
#define ORDER_SETTING "order="

static bool choose_sides(OrdersView *view, const char *path, const char *side, TurbidError *error) {
    view->places.grid = grating_input_grid(view->stored.input);
    view->end_order = box_orders(view->stored.box);
    if (!side) return true;
    const ptrdiff_t index = word_index(SIDE_NAMES, side);
    if (index < 0)
        return refuse(error, "%s is a grating's result, and has no '%s'; it has: reflected, transmitted",
                      path, side);
    view->first_side = view->last_side = (Side)index;
    return true;
}

/* TRANSITION */
bool orders_view_open(OrdersView *view, const char *path, const char *side, TurbidError *error) {
    *view = (OrdersView){.last_side = SIDE_TRANSMITTED};
    return stored_orders_open(&view->stored, path, error) && choose_sides(view, path, side, error);
}

void orders_view_close(OrdersView *view) { stored_orders_close(&view->stored); }

/* "M,N", or "M" for [M, 0]; brackets and blanks may stand around the numbers. */
static bool parse_order(const char *text, int64_t order[2]) {
    char *end = NULL;
    text += strspn(text, " [");
    order[0] = strtoll(text, &end, 10);
    order[1] = 0;
    if (end != text && end[strspn(end, " ")] == ',') {
        text = strchr(end, ',') + 1;
        order[1] = strtoll(text, &end, 10);
    }
    return end != text && !end[strspn(end, " ]")];
}

bool orders_view_hold(OrdersView *view, const char *setting, TurbidError *error) {
    if (places_key(&view->places, setting) || strncmp(setting, ORDER_SETTING, strlen(ORDER_SETTING)) != 0)
        return places_hold(&view->places, setting, error);
    if (view->holds_order) return refuse(error, OPTION("at") ": the order is given twice");
    int64_t order[2];
    if (!parse_order(setting + strlen(ORDER_SETTING), order))
        return refuse(error, OPTION("at") " %s: expected whole numbers, as in order=-1 or order=1,0",
                      setting);
    const OrderBox box = view->stored.box;
    for (size_t axis = 0; axis < 2; axis++)
        if (order[axis] < box.first[axis] || order[axis] > box.last[axis])
            return refuse(
                error,
                OPTION("at") " %s: that order does not propagate; m runs from %d to %d, and n from %d to %d",
                setting, box.first[0], box.last[0], box.first[1], box.last[1]);
    view->holds_order = true;
    view->first_order =
        (size_t)(order[0] - box.first[0]) * box_size(box, 1) + (size_t)(order[1] - box.first[1]);
    view->end_order = view->first_order + 1;
    return true;
}

bool orders_view_create(OrdersView *view, const ResultSource *source, const ViewOptions *options,
                        TurbidError *error) {
    *view = (OrdersView){.last_side = SIDE_TRANSMITTED};
    TRY(stored_orders_borrow(&view->stored, source->result, source->file, error));
    TRY(choose_sides(view, source->name, options->tally, error));
    if (options->power || options->duration)
        return refuse(error, "%s does not apply to a grating's efficiencies",
                      options->power ? OPTION("power") : OPTION("duration"));
    for (const char *const *setting = options->at; setting && *setting; setting++)
        TRY(orders_view_hold(view, *setting, error));
    return true;
}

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

bool orders_csv_write(OrdersView *view, const char *path, TurbidError *error) {
    static const Format FORMAT = {".csv", ORDER_COLUMN_NAMES ",", "a table of orders that turbid exported"};
    if (!format_matches(&FORMAT, path))
        return refuse(error, "cannot export a grating to '%s': the name must end in .csv", path);
    return format_write(&FORMAT, path, write_table, view, error);
}
