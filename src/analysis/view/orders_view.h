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
bool orders_view_open(OrdersView *view, const char *path, const char *side, TurbidError *error);
void orders_view_close(OrdersView *view);
/* Takes "order=M,N", or "KEY=VALUE" for a swept key. */
bool orders_view_hold(OrdersView *view, const char *setting, TurbidError *error);

/* A row for each point and order, with the point's totals. */
bool orders_csv_write(OrdersView *view, const char *path, TurbidError *error);
/* In orders_plot.c. It holds further axes of the sweep at their first places, until at most two are free. */
bool orders_plot(OrdersView *view, bool linear, const char *path, TurbidError *error);

#endif
