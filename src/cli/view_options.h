/* The operands and options that `plot`, `export` and `query` share. */
#ifndef TURBID_CLI_VIEW_OPTIONS_H
#define TURBID_CLI_VIEW_OPTIONS_H

#include "analysis/view/orders_view.h"
#include "analysis/view/view.h"
#include "cli/command.h"

#define POWER_OPTION                                                                                         \
    { "power", 0, "P", "scale by the source's power, in W or with a unit as in 5mW (default: the scene's)" }
#define DURATION_OPTION                                                                                      \
    { "duration", 0, "T", "scale also by the exposure time, in s or with a unit as in 2min" }
#define POINT_OPTION                                                                                         \
    { "at", 0, "KEY=VALUE", "in a sweep, take only this value of a swept key; repeatable" }

/* Refuses an --output that is missing or is the result itself. */
bool output_from_arguments(const Arguments *arguments, const char **path, TurbidError *error);
/* Opens the operands RESULT [TALLY]. Release `view` with view_close, also after a failure. */
bool view_from_arguments(const Arguments *arguments, View *view, TurbidError *error);
/* Holds the view's places as each POINT_OPTION says. view_choose_point then asks for a single point. */
bool points_from_arguments(const Arguments *arguments, View *view, TurbidError *error);
/* For a RESULT that holds_grating, with every --at. Release `view` with orders_view_close, also after a
 * failure. */
bool orders_from_arguments(const Arguments *arguments, OrdersView *view, TurbidError *error);

#endif
