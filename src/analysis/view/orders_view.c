#include "analysis/view/orders_view.h"

#include "config/words.h"

#include <stdlib.h>
#include <string.h>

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

/* Takes "order=M,N", or "KEY=VALUE" for a swept key. */
static bool hold(OrdersView *view, const char *setting, TurbidError *error) {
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
    if (source->is_unopened)
        TRY(stored_orders_open(&view->stored, source->name, error));
    else
        TRY(stored_orders_borrow(&view->stored, source->result, source->file, error));
    TRY(choose_sides(view, source->name, options->tally, error));
    if (options->power || options->duration)
        return refuse(error, "%s does not apply to a grating's efficiencies",
                      options->power ? OPTION("power") : OPTION("duration"));
    for (const char *const *setting = options->at; setting && *setting; setting++)
        TRY(hold(view, *setting, error));
    return true;
}
