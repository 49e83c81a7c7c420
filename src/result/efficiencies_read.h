/* The result of `turbid grating`, read in bounded memory. */
#ifndef TURBID_RESULT_EFFICIENCIES_READ_H
#define TURBID_RESULT_EFFICIENCIES_READ_H

#include "result/result.h"

typedef enum { SIDE_REFLECTED, SIDE_TRANSMITTED, SIDE_COUNT } Side;
/* It ends with NULL. */
extern const char *const SIDE_NAMES[];

typedef struct {
    int32_t m, n;
} Order;

static inline size_t box_size(OrderBox box, size_t axis) {
    return (size_t)(box.last[axis] - box.first[axis]) + 1;
}

/* Whether one from a file may be used. */
bool box_is_sound(OrderBox box);

static inline Order box_order(OrderBox box, size_t index) {
    return (Order){box.first[0] + (int32_t)(index / box_size(box, 1)),
                   box.first[1] + (int32_t)(index % box_size(box, 1))};
}

typedef struct {
    GratingInput *input;
    OrderBox box;
    struct OrdersFile *file;
} StoredOrders;

/* False also for a file that cannot be read. */
bool holds_grating(const char *path);

/* Release `stored` with stored_orders_close, also after a failure. */
bool stored_orders_open(StoredOrders *stored, const char *path, TurbidError *error);
/* The same for a result that is open in `from`, or that has its sums if that is NULL. */
bool stored_orders_borrow(StoredOrders *stored, const Result *result, ResultFile *from, TurbidError *error);
void stored_orders_close(StoredOrders *stored);

/* Points are quick to read in ascending order. `values` gets the efficiency of each order in the box, and
 * holds until the next call for that side. */
bool stored_orders_read(StoredOrders *stored, Side side, uint64_t point, const double **values,
                        TurbidError *error);
/* Likewise Q, U and V over I of the transmitted orders in a file; NULL if it has none. */
bool stored_polarization_read(StoredOrders *stored, uint64_t point, const double *values[3],
                              TurbidError *error);
bool stored_total_read(StoredOrders *stored, Side side, uint64_t point, double *total, TurbidError *error);
/* The estimated truncation error, or NaN if it is unknown. */
bool stored_truncation_read(StoredOrders *stored, uint64_t point, double *truncation, TurbidError *error);

#endif
