/* A source that sends a beam along each order of a grating. The orders are typed as a table, or taken from a
 * result of `turbid grating`. */
#include "config/vocabulary.h"
#include "scene/sources/parts.h"
#include "scene/table_keys.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

/* Relative, for a sum of powers or an index: about what single precision resolves. */
static const double TOLERANCE = 1e-6;

/* Refuses a file whose header says radians or per cent, which its numbers alone would not show. */
static bool check_heading(const Node *rows, TurbidError *error) {
    char word[HEADING_WORD_SIZE];
    return !table_heading_has(rows, WORD_LIST("rad", "mrad", "radian", "radians", "%"), word) ||
           refuse_node(error, rows,
                       "the header says '%s', but angles must be in degrees, and powers in shares of 1",
                       word);
}

static bool check_orders(const NumberTable *table, const Node *rows, TurbidError *error) {
    if (table->columns != ORDER_COLUMNS && table->columns != POLARISED_ORDER_COLUMNS)
        return refuse_node(
            error, table_row(rows, 0),
            "an order is [theta, phi, power], perhaps with Q, U and V, but this row has %zu numbers",
            table->columns);
    if (table->rows > MAX_ORDERS)
        return refuse_node(error, rows, "a source may have at most %d orders", MAX_ORDERS);
    TRY(check_heading(rows, error));
    const double *order = table->values;
    for (size_t row = 0; row < table->rows; row++, order += table->columns) {
        if (fabs(order[ORDER_THETA]) >= 90)
            return refuse_node(error, table_row(rows, row),
                               "theta must be within 90 degrees of the direction, not %g",
                               order[ORDER_THETA]);
        if (order[ORDER_POWER] < 0)
            return refuse_node(error, table_row(rows, row), "a power cannot be negative");
        if (table->columns > ORDER_Q && dot_product(order + ORDER_Q, order + ORDER_Q) > 1 + 1e-3)
            return refuse_node(error, table_row(rows, row),
                               "this is more than fully polarised: Q^2 + U^2 + V^2 must be at most 1");
    }
    const double power = orders_power(table);
    return (power > 0 && power <= 1 + TOLERANCE) ||
           refuse_node(error, rows,
                       "the powers are shares of the incident light, so their sum must be above 0 and at "
                       "most 1, not %.9g",
                       power);
}

static bool read_orders(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, check_orders);
}

static const ValueType ORDERS_VALUE = {read_orders, table_write};

static bool read_result(const Reader *reader, const Node *node, Source *source) {
    static const Key ORDERS = {KEY(Source, orders, ORDERS_VALUE), DEGREES};
    const Node *file = node_find(node, "file");
    if (reads_stored(reader)) return refuse_node(reader->error, file, "a stored scene lists its orders");
    Tree tree = {0};
    Node *rows = tree_add(&tree, NULL, NULL, file->origin, reader->error);
    const bool ok = rows && scene_input(reader)->loader->read_orders(reader, node, &tree, rows, &source->n) &&
                    read_orders(reader, &ORDERS, rows, source);
    tree_free(&tree);
    return ok;
}

static bool finish_grating(const Reader *reader, const Node *node, Source *source) {
    if (source->radius > 0 && source->waist > 0)
        return refuse_node(reader->error, node_later(node_find(node, "radius"), node_find(node, "waist")),
                           "give either 'radius' or 'waist', not both");
    if (!source->orders.rows) TRY(read_result(reader, node, source));
    return source->orders.columns == ORDER_COLUMNS || is_zero_vector(source->stokes + 1) ||
           refuse_node(reader->error, node_find(node, "stokes"),
                       "these orders have their own polarisation; set that of the light on the grating");
}

/* The orders' angles hold only in the index that they were found for. */
static bool check_index(const Scene *scene, const Source *source, const Node *node, TurbidError *error) {
    if (source->n == 0 || geometry_lacks_bulk(&scene->geometry)) return true;
    const double n = index_beside(scene, source, 1);
    return fabs(n - source->n) <= TOLERANCE * n ||
           refuse_node(
               error, node,
               "the grating's orders travel in an index of %.9g, but the medium beneath its position has "
               "%.9g; solve it with that n_below, or put a clear layer of its substrate beneath it",
               source->n, n);
}

/* The spot that all of its orders start from. */
static void shape_spot(const Source *source, double n, Beam *beam) {
    if (source->waist > 0) shape_gaussian(source, n, beam);
    if (source->radius > 0) shape_ring(source, n, beam);
}

WHEN(has_radius, source->radius != 0)
WHEN(has_waist, source->waist != 0)
WHEN(has_index, source->n != 0)

static const Key GRATING_KEYS[] = {
    RAY_KEYS,
    X_AXIS_KEY,
    {KEY(Source, radius, REAL_VALUE), .most = MAX_LENGTH, .is_written = has_radius},
    {KEY(Source, waist, REAL_VALUE), SIZE, .is_written = has_waist},
    {"file", &DEFERRED_VALUE, .required = true, .rival = "orders", .never_written = true},
    {"at", &DEFERRED_VALUE, .rival = "orders", .never_written = true},
    {KEY(Source, orders, ORDERS_VALUE), .rival = "file", DEGREES},
    {KEY(Source, n, REAL_VALUE), .rival = "file", REFRACTIVE_INDEX, .is_written = has_index},
    {0},
};

const SourceKind GRATING_SOURCE = {.name = "grating",
                                   .keys = GRATING_KEYS,
                                   .finish = finish_grating,
                                   .check_in_scene = check_index,
                                   .shape_beam = shape_spot};
