#include "scene/order_keys.h"

#include "config/words.h"
#include "scene/source.h"
#include "scene/table_keys.h"

#include <math.h>
#include <string.h>

/* Of a sum of powers or an index, relative: about what single precision resolves. */
static const double TOLERANCE = 1e-6;

/* The numbers alone would not betray radians or per cent. */
static bool check_heading(const Node *rows, TurbidError *error) {
    static const char *const RADIANS[] = {"rad", "mrad", "radian", "radians", NULL};
    for (const char *at = rows->text; *at;) {
        char word[16];
        const size_t length = strspn(at, LETTERS);
        snprintf(word, sizeof word, "%.*s", (int)(length < sizeof word ? length : 0), at);
        if (word_index(RADIANS, word) >= 0 || *at == '%')
            return refuse_node(
                error, rows, "the header says '%s', but angles must be in degrees, and powers in shares of 1",
                length ? word : "%");
        at += length ? length : 1;
    }
    return true;
}

static bool check_orders(const NumberTable *table, const Node *rows, TurbidError *error) {
    if (table->columns != ORDER_COLUMNS)
        return refuse_node(error, table_row(rows, 0),
                           "an order is [theta, phi, power], but this row has %zu numbers", table->columns);
    if (table->rows > MAX_ORDERS)
        return refuse_node(error, rows, "a source may have at most %d orders", MAX_ORDERS);
    if (rows->text && rows->kind == NODE_LIST && !check_heading(rows, error)) return false;
    const double *order = table->values;
    for (size_t row = 0; row < table->rows; row++, order += ORDER_COLUMNS) {
        if (fabs(order[ORDER_THETA]) >= 90)
            return refuse_node(error, table_row(rows, row),
                               "theta must be within 90 degrees of the direction, not %g",
                               order[ORDER_THETA]);
        if (order[ORDER_POWER] < 0)
            return refuse_node(error, table_row(rows, row), "a power cannot be negative");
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

static bool read_later(const Reader *reader, const Key *key, const Node *node, void *owner) {
    (void)reader, (void)key, (void)node, (void)owner;
    return true;
}

const ValueType ORDERS_VALUE = {read_orders, table_write}, RESULT_KEY_VALUE = {read_later, NULL};

bool orders_finish(const Reader *reader, const Node *node, Source *source) {
    if (source->radius > 0 && source->waist > 0)
        return refuse_node(reader->error, node_later(node_find(node, "radius"), node_find(node, "waist")),
                           "give either 'radius' or 'waist', not both");
    if (source->orders.rows) return true;
    static const Key ORDERS = {KEY(Source, orders, ORDERS_VALUE), .least = -360, .most = 360};
    Tree tree = {0};
    Node *rows = tree_add(&tree, NULL, NULL, node_find(node, "file")->origin, reader->error);
    const bool ok = rows && order_file_read(reader, node, &tree, rows, &source->n) &&
                    read_orders(reader, &ORDERS, rows, source);
    tree_free(&tree);
    return ok;
}

bool orders_check_media(const Node *root, const Scene *scene, TurbidError *error) {
    if (scene->geometry.type == GEOMETRY_VOXELS && !scene->geometry.volume) return true; /* it is stored */
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++) {
        if (source->n == 0) continue;
        const double n = index_beside(scene, source, 1);
        if (fabs(n - source->n) <= TOLERANCE * n) continue;
        const Node *node =
            *source->name ? node_find(node_find(root, "sources"), source->name) : node_find(root, "source");
        return refuse_node(
            error, node,
            "the grating's orders travel in an index of %.9g, but the medium beneath its position has "
            "%.9g; solve it with that n_below, or put a clear layer of its substrate beneath it",
            source->n, n);
    }
    return true;
}
