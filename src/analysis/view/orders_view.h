/* The part of a grating's result that is chosen, as a picture or a table. */
#ifndef TURBID_ANALYSIS_VIEW_ORDERS_VIEW_H
#define TURBID_ANALYSIS_VIEW_ORDERS_VIEW_H

#include "analysis/view/options.h"
#include "analysis/view/source.h"
#include "config/places.h"
#include "result/efficiencies_read.h"

typedef struct {
    StoredOrders stored;
    Places places;
    Side first_side, last_side; /* both included */
    bool holds_order;
    size_t first_order, end_order; /* numbered as in the box */
} OrdersView;

/* Holds what `at` names. Release `view` with orders_view_close, also after a failure. */
bool orders_view_create(OrdersView *view, const ResultSource *source, const ViewOptions *options,
                        TurbidError *error);
void orders_view_close(OrdersView *view);

#endif
