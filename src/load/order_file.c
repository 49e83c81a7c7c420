/* The transmitted orders of one point of a grating's result, as the rows that a user would type. */
#include "config/grid_text.h"
#include "config/number.h"
#include "config/places.h"
#include "load/files.h"
#include "result/efficiencies_read.h"
#include "scene/keys.h"
#include "scene/source.h"
#include "scene/table_keys.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Gives a message from below the place of the node that led to it. */
static bool blame(const Node *node, TurbidError *error) {
    const TurbidError cause = *error;
    return cause.status == TURBID_BAD_INPUT && refuse_node(error, node, "%s", cause.message);
}

/* Maps within `at` spell dotted keys, which is how settings and sweeps reach them. */
/* NOLINTNEXTLINE(misc-no-recursion): a tree has at most MAX_DEPTH levels */
static bool hold(Places *places, const Node *map, const char *prefix, TurbidError *error) {
    for (const Node *entry = map->first; entry; entry = entry->next) {
        Text text = {0};
        if (entry->kind == NODE_MAP) {
            text_list(&text, "%s%s.", prefix, entry->key);
            if (!hold(places, entry, text.chars, error)) return false;
            continue;
        }
        bool is_number;
        char *value = node_to_yaml(entry, &is_number);
        if (!value) return fail(error, "out of memory");
        text_list(&text, "%s%s=%s", prefix, entry->key, value);
        free(value);
        TurbidError cause;
        /* Its messages start with the option's name. */
        if (!places_hold(places, text.chars, &cause))
            return refuse_node(error, entry, "%s", strchr(cause.message, ' ') + 1);
    }
    return true;
}

bool choose_point(const SweepGrid *grid, const Node *source, uint64_t *point, TurbidError *error) {
    Places places = {.grid = grid};
    const Node *at = node_find(source, "at");
    if (at &&
        !(expect_kind(at, NODE_MAP, "a map of 'swept.key: value'", error) && hold(&places, at, "", error)))
        return false;
    uint32_t axes[MAX_SWEEP_AXES];
    Text missing = {0};
    for (size_t i = 0; i < places_free_axes(&places, axes); i++) {
        const SweptKey *key = grid_axis_key(grid, axes[i]);
        text_list(&missing, "%s: %.60s", key->name, key->values[0]);
    }
    *point = places_point(&places, 0);
    return !*missing.chars ||
           refuse_node(error, at ? at : node_find(source, "file"),
                       "the result is a sweep; choose one point with keys such as at: {%s}", missing.chars);
}

static bool add_row(Tree *tree, Node *rows, const double *order, size_t columns, TurbidError *error) {
    Node *row = tree_add(tree, rows, NULL, rows->origin, error);
    if (row) row->kind = NODE_LIST;
    for (size_t i = 0; row && i < columns; i++) {
        Node *cell = tree_add(tree, row, NULL, rows->origin, error);
        if (!cell || !tree_set_text(tree, cell, real_text(order[i]).text, error)) return false;
    }
    return row != NULL;
}

/* Nine decimals are more than the kernel keeps, and hide the last bits of libm, which differ between
 * machines. */
static double rounded(double value) { return round(value * 1e9) / 1e9 + 0.0; }
static double degrees_of(double radians) { return rounded(radians * (180 / M_PI)); }

static bool add_rows(const Grating *grating, OrderBox box, const double *powers,
                     const double *const polarization[3], Tree *tree, Node *rows, TurbidError *error) {
    if (grating->n_below.k != 0)
        return refuse(error,
                      "the grating's substrate absorbs (k = %g); solve it with a real n_below, and give the "
                      "medium a mua",
                      grating->n_below.k);
    rows->kind = NODE_LIST;
    for (size_t i = 0; i < box_orders(box); i++) {
        const Order order = box_order(box, i);
        double along[2];
        order_wave_vector(grating, order.m, order.n, along);
        const double sine = hypot(along[0], along[1]) / grating->n_below.n;
        if (!isfinite(powers[i]))
            return refuse(error, "the order [%d, %d] has no finite efficiency", order.m, order.n);
        if (sine >= 1 - 1e-15 || powers[i] <= 0) continue;
        if (rows->count == MAX_ORDERS)
            return refuse(error, "a source may have at most %d orders", MAX_ORDERS);
        const double phi = hypot(along[0], along[1]) < ALONG_NORMAL ? 0 : atan2(along[1], along[0]);
        double row[POLARISED_ORDER_COLUMNS] = {degrees_of(asin(sine)), degrees_of(phi), powers[i]};
        for (size_t j = 0; j < 3 && polarization[j]; j++) row[ORDER_Q + j] = rounded(polarization[j][i]);
        TRY(add_row(tree, rows, row, *polarization ? POLARISED_ORDER_COLUMNS : ORDER_COLUMNS, error));
    }
    return rows->count || refuse(error, "the grating transmits no light");
}

static bool check_converged(StoredOrders *stored, const Grating *grating, uint64_t point,
                            TurbidError *error) {
    double truncation;
    if (!stored_truncation_read(stored, point, &truncation, error)) return false;
    return !(grating->tolerance > 0 && truncation > grating->tolerance) ||
           refuse(error,
                  "the grating did not converge: its truncation error is %.1e, and its tolerance %g; solve "
                  "it with a higher max_orders or tolerance",
                  truncation, grating->tolerance);
}

bool order_file_read(const Reader *reader, const Node *source, Tree *tree, Node *rows, double *n) {
    TurbidError *error = reader->error;
    const Node *name = node_find(source, "file");
    if (!expect_kind(name, NODE_TEXT, "the name of a result of 'turbid grating'", error)) return false;
    if (name->array)
        return refuse_node(error, name, "this names a result; give an array of orders as 'orders'");
    char path[PATH_MAX + 1];
    node_path(name, path, sizeof path);
    StoredOrders stored;
    Grating grating = {0};
    uint64_t point = 0;
    const double *powers = NULL, *polarization[3];
    bool ok = (stored_orders_open(&stored, path, error) || blame(name, error)) &&
              choose_point(grating_input_grid(stored.input), source, &point, error);
    if (ok && !(grating_input_point(stored.input, point, &grating, error) &&
                check_converged(&stored, &grating, point, error) &&
                stored_orders_read(&stored, SIDE_TRANSMITTED, point, &powers, error) &&
                stored_polarization_read(&stored, point, polarization, error) &&
                add_rows(&grating, stored.box, powers, polarization, tree, rows, error)))
        ok = blame(name, error);
    *n = grating.n_below.n;
    grating_free(&grating);
    stored_orders_close(&stored);
    return ok && input_files_add(opened_files(reader), path, error);
}
