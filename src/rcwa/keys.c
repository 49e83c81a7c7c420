/* The keys of a grating, with their defaults and limits. docs/gratings.md describes every key. */
#include "rcwa/keys.h"

#include "config/grid_text.h"
#include "config/number.h"
#include "config/words.h"
#include "scene/keys.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_LINE_ORDERS = 5000, MAX_CROSSED_ORDERS = 100, LEAST_MAX_ORDERS = 4 };
enum { MAX_GRATING_LAYERS = 1000, MAX_SLICES = 10000, MAX_MOTIFS = 256 };
/* The solver divides by the permittivity. Metals reach the thousands in the far infrared. */
static const double LEAST_MODULUS = 1e-3, MOST_INDEX = 1e4;
#define ANGLE .least = -360, .most = 360

/* Within the bounds of `key`. */
static bool read_number(const Reader *reader, const Key *key, const Node *node, double *number) {
    return REAL_VALUE.read(reader, &(Key){.least = key->least, .most = key->most}, node, number);
}

static bool read_pair(const Reader *reader, const Key *key, const Node *node, const char *wanted,
                      double pair[2]) {
    if (node->kind == NODE_MAP && node_find(node, "0") != node_find(node, "1"))
        return refuse_node(reader->error, node, "to set one of its numbers, first give it as %s", wanted);
    if (!expect_kind(node, NODE_LIST, wanted, reader->error)) return false;
    if (node->count != 2)
        return refuse_node(reader->error, node, "expected %s, not a list of %zu%s", wanted, node->count,
                           node->count > 2 ? "; a decimal comma splits a number in two, so write a point"
                                           : "");
    return read_number(reader, key, node->first, &pair[0]) && read_number(reader, key, node->last, &pair[1]);
}

/* One number or a pair. A single number leaves the second value as it is. */
static bool read_one_or_two(const Reader *reader, const Key *key, const Node *node, const char *wanted,
                            double pair[2]) {
    return node->kind == NODE_TEXT ? read_number(reader, key, node, pair)
                                   : read_pair(reader, key, node, wanted, pair);
}

static void write_numbers(Writer *writer, const double *numbers, bool is_pair) {
    if (is_pair)
        write_real_list(writer, numbers, 2);
    else
        write_plain(writer, real_text(numbers[0]).text);
}

static bool read_index(const Reader *reader, const Key *key, const Node *node, void *owner) {
    if (node->kind == NODE_TEXT && *node->text && strchr("ij", node->text[strlen(node->text) - 1]))
        return refuse_node(reader->error, node, "write a complex index as [n, k], not '%.80s'", node->text);
    double pair[2] = {0};
    if (!read_one_or_two(reader, &(Key){.least = -INFINITY, .most = INFINITY}, node, "a number or [n, k]",
                         pair))
        return false;
    if (pair[1] < 0)
        return refuse_node(reader->error, node_latest_within(node),
                           "k must not be negative: it is positive where light is absorbed, as in n + ik");
    const double modulus = hypot(pair[0], pair[1]);
    if (pair[0] < 0 || modulus < LEAST_MODULUS || modulus > MOST_INDEX)
        return refuse_node(reader->error, node_latest_within(node),
                           "n must not be negative, and |n + ik| must be from %s to %s",
                           real_text(LEAST_MODULUS).text, real_text(MOST_INDEX).text);
    *(ComplexIndex *)key_field(key, owner) = (ComplexIndex){pair[0], pair[1]};
    return true;
}

/* Always as a pair, since a sweep may set either number. */
static void write_index(Writer *writer, const Key *key, const void *owner) {
    const ComplexIndex *index = key_value(key, owner);
    write_numbers(writer, (const double[]){index->n, index->k}, true);
}

static bool read_period(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return read_one_or_two(reader, key, node, "a number or [px, py]", key_field(key, owner));
}

static void write_period(Writer *writer, const Key *key, const void *owner) {
    const double *period = key_value(key, owner);
    write_numbers(writer, period, period[1] > 0);
}

static bool read_center(const Reader *reader, const Key *key, const Node *node, void *owner) {
    Motif *shape = owner;
    return shape->type == MOTIF_LINE ? read_number(reader, key, node, shape->center)
                                     : read_pair(reader, key, node, "[x, y]", shape->center);
}

static void write_center(Writer *writer, const Key *key, const void *owner) {
    write_numbers(writer, key_value(key, owner), ((const Motif *)owner)->type != MOTIF_LINE);
}

/* `size` is read after `width` and `length`. Where both give a side, the later setting stands. */
static bool read_size(const Reader *reader, const Key *key, const Node *node, void *owner) {
    Motif *shape = owner;
    double size[2];
    if (!read_pair(reader, key, node, "[x, y]", size)) return false;
    for (size_t axis = 0; axis < 2; axis++) {
        const Node *side = node_find(node->parent, axis ? "length" : "width"),
                   *item = axis ? node->last : node->first;
        if (side && side->origin.setting == item->origin.setting)
            return refuse_node(reader->error, node, "give either 'size' or '%s', not both", side->key);
        if (node_later(side, item) == item) *(axis ? &shape->length : &shape->width) = size[axis];
    }
    return true;
}

static bool read_polarization(const Reader *reader, const Key *key, const Node *node, void *owner) {
    static const char *const WORDS[] = {"p", "s", NULL};
    if (!expect_kind(node, NODE_TEXT, "s, p or an angle", reader->error)) return false;
    const ptrdiff_t word = word_index(WORDS, node->text);
    if (word >= 0) *(double *)key_field(key, owner) = 90 * (double)word;
    if (word >= 0) return true;
    return strpbrk(node->text, "0123456789")
               ? REAL_VALUE.read(reader, key, node, owner)
               : refuse_node(reader->error, node, "expected s (TE), p (TM) or an angle, not '%.80s'",
                             node->text);
}

static void write_polarization(Writer *writer, const Key *key, const void *owner) {
    const double angle = *(const double *)key_value(key, owner);
    if (angle == 0 || angle == 90)
        write_plain(writer, angle == 0 ? "p" : "s");
    else
        REAL_VALUE.write(writer, key, owner);
}

static bool read_any_records(const Reader *reader, const Key *key, const Node *node, void *owner) {
    if (node->kind == NODE_EMPTY || (node->kind == NODE_LIST && !node->count)) return true;
    if (node->kind == NODE_LIST && node->count > key->most_count)
        return refuse_node(reader->error, node, "there are %zu, but at most %" PRIu64 " are allowed",
                           node->count, key->most_count);
    return RECORDS_VALUE.read(reader, key, node, owner);
}

static void write_any_records(Writer *writer, const Key *key, const void *owner) {
    RECORDS_VALUE.write(writer, key, owner);
}

static bool read_sweep(const Reader *reader, const Key *key, const Node *node, void *owner) {
    (void)key, (void)owner;
    return refuse_node(reader->error, node, "this key cannot be swept");
}

static void write_sweep(Writer *writer, const Key *key, const void *document) {
    (void)key;
    grid_write(writer, ((const GratingDocument *)document)->sweep);
}

static const ValueType INDEX_VALUE = {read_index, write_index};
static const ValueType PERIOD_VALUE = {read_period, write_period};
static const ValueType CENTER_VALUE = {read_center, write_center};
static const ValueType SIZE_VALUE = {read_size, NULL};
static const ValueType POLARIZATION_VALUE = {read_polarization, write_polarization};
static const ValueType ANY_RECORDS_VALUE = {read_any_records, write_any_records}; /* none is allowed */
static const ValueType GRID_VALUE = {read_sweep, write_sweep};

static bool finish_motif(const Reader *reader, const Node *node, void *fields) {
    const Motif *shape = fields;
    if (shape->type == MOTIF_LINE && shape->width == 0)
        return refuse_node(reader->error, node, "the key 'width' is missing");
    if (shape->type == MOTIF_RECTANGLE && (shape->width == 0 || shape->length == 0))
        return refuse_node(reader->error, node, "a rectangle needs 'width' and 'length', or 'size'");
    return shape->type != MOTIF_CONE || shape->top_radius > 0 || shape->bottom_radius > 0 ||
           refuse_node(reader->error, node, "only one of a cone's radii may be 0");
}

static const Key MOTIF_KEYS[] = {
    {KEY(Motif, type, WORD_VALUE), .required = true,
     .words = (const char *const[]){"line", "rectangle", "disk", "cone", NULL}},
    {KEY(Motif, center, CENTER_VALUE), COORDINATE},
    {KEY(Motif, width, REAL_VALUE), SIZE, .types = ONLY(MOTIF_LINE) | ONLY(MOTIF_RECTANGLE)},
    {KEY(Motif, length, REAL_VALUE), SIZE, .types = ONLY(MOTIF_RECTANGLE)},
    {"size", &SIZE_VALUE, SIZE, .types = ONLY(MOTIF_RECTANGLE), .never_written = true},
    {KEY(Motif, radius, REAL_VALUE), SIZE, .required = true, .types = ONLY(MOTIF_DISK)},
    {KEY(Motif, top_radius, REAL_VALUE), .most = MAX_LENGTH, .required = true, .types = ONLY(MOTIF_CONE)},
    {KEY(Motif, bottom_radius, REAL_VALUE), .most = MAX_LENGTH, .required = true, .types = ONLY(MOTIF_CONE)},
    {KEY(Motif, n, INDEX_VALUE), .required = true},
    {0},
};
static const Record MOTIF_RECORD = {MOTIF_KEYS, sizeof(Motif), .typed = true, .on_one_line = true,
                                    .finish = finish_motif};

static bool finish_layer(const Reader *reader, const Node *node, void *fields) {
    const GratingLayer *layer = fields;
    for (size_t i = 0; i < layer->shape_count; i++)
        if (layer->shapes[i].type == MOTIF_CONE && !node_find(node, "slices"))
            return refuse_node(reader->error, node,
                               "a layer with a cone needs 'slices', the count of disks that stand for it");
    return true;
}

static const Key LAYER_KEYS[] = {
    {KEY(GratingLayer, thickness, REAL_VALUE), .required = true, .most = MAX_LENGTH},
    {KEY(GratingLayer, n, INDEX_VALUE), .required = true},
    {KEY(GratingLayer, slices, COUNT_VALUE), .least_count = 1, .most_count = MAX_SLICES},
    {KEY(GratingLayer, shapes, ANY_RECORDS_VALUE), .record = &MOTIF_RECORD,
     .count_offset = offsetof(GratingLayer, shape_count), .most_count = MAX_MOTIFS},
    {0},
};
static const Record LAYER_RECORD = {LAYER_KEYS, sizeof(GratingLayer), &(const GratingLayer){.slices = 1},
                                    .finish = finish_layer};

static bool finish_surface(const Reader *reader, const Node *node, void *fields) {
    const Grating *grating = fields;
    if (grating->n_above.k > 0)
        return refuse_node(reader->error, node_latest_within(node_find(node, "n_above")),
                           "the medium that the light comes from must not absorb; give it k = 0");
    const Node *item = grating->layer_count ? node_find(node, "layers")->first : NULL;
    uint64_t slices = 0;
    for (const GratingLayer *layer = grating->layers; item; layer++, item = item->next) {
        if (!check_shapes_fit(grating->period, layer, item, reader->error)) return false;
        slices += layer->slices;
        if (slices > MAX_SLICES)
            return refuse_node(reader->error, item, "the layers may have %d slices in all", MAX_SLICES);
    }
    return true;
}

static const Key SURFACE_KEYS[] = {
    {KEY(Grating, period, PERIOD_VALUE), SIZE, .required = true},
    {KEY(Grating, n_above, INDEX_VALUE)},
    {KEY(Grating, n_below, INDEX_VALUE)},
    {KEY(Grating, layers, ANY_RECORDS_VALUE), .record = &LAYER_RECORD,
     .count_offset = offsetof(Grating, layer_count), .most_count = MAX_GRATING_LAYERS},
    {0},
};
static const Record SURFACE_RECORD = {SURFACE_KEYS, sizeof(Grating), .finish = finish_surface};

static bool finish_light(const Reader *reader, const Node *node, void *fields) {
    if (fabs(((const PlaneWave *)fields)->theta) < 90) return true;
    const Node *theta = node_find(node, "theta");
    return refuse_node(reader->error, theta, "must be above -90 and below 90 degrees, not %.80s",
                       theta->text);
}

static const Key LIGHT_KEYS[] = {
    {KEY(PlaneWave, wavelength, REAL_VALUE), SIZE, .required = true},
    {KEY(PlaneWave, theta, REAL_VALUE), .least = -INFINITY, .most = INFINITY},
    {KEY(PlaneWave, phi, REAL_VALUE), ANGLE},
    {KEY(PlaneWave, polarization, POLARIZATION_VALUE), ANGLE, .required = true},
    {0},
};
static const Record LIGHT_RECORD = {LIGHT_KEYS, sizeof(PlaneWave), .on_one_line = true,
                                    .finish = finish_light};

static bool finish_document(const Reader *reader, const Node *node, void *fields) {
    Grating *grating = &((GratingDocument *)fields)->grating;
    const Node *orders = node_find(node, "orders"), *max_orders = node_find(node, "max_orders");
    const bool is_fixed =
        orders && node_later(orders, node_later(max_orders, node_find(node, "tolerance"))) == orders;
    const uint64_t most = grating->period[1] == 0 ? MAX_LINE_ORDERS : MAX_CROSSED_ORDERS,
                   given = is_fixed ? grating->orders : grating->max_orders;
    if (is_fixed)
        grating->tolerance = 0;
    else
        grating->orders = most;
    return given <= most ||
           refuse_node(reader->error, is_fixed ? orders : max_orders,
                       "a crossed grating may have at most %d, not %" PRIu64, MAX_CROSSED_ORDERS, given);
}

static bool has_tolerance(const void *document) {
    return ((const GratingDocument *)document)->grating.tolerance > 0;
}
static bool has_orders(const void *document) { return !has_tolerance(document); }
static bool has_max_orders(const void *document) {
    return ((const GratingDocument *)document)->grating.max_orders;
}
static bool has_sweep(const void *document) { return ((const GratingDocument *)document)->sweep; }

static const Key DOCUMENT_KEYS[] = {
    {"units", &WORD_VALUE, offsetof(GratingDocument, grating.units), .required = true,
     .words = (const char *const[]){"um", "nm", NULL}},
    {KEY(GratingDocument, grating, RECORD_VALUE), .required = true, .record = &SURFACE_RECORD},
    {"light", &RECORD_VALUE, offsetof(GratingDocument, grating.light), .required = true,
     .record = &LIGHT_RECORD},
    {"orders", &COUNT_VALUE, offsetof(GratingDocument, grating.orders), .is_written = has_orders,
     .most_count = MAX_LINE_ORDERS},
    {"tolerance", &REAL_VALUE, offsetof(GratingDocument, grating.tolerance), .rival = "orders",
     .is_written = has_tolerance, .least = 1e-8, .most = 0.1},
    {"max_orders", &COUNT_VALUE, offsetof(GratingDocument, grating.max_orders), .rival = "orders",
     .is_written = has_max_orders, .least_count = LEAST_MAX_ORDERS, .most_count = MAX_LINE_ORDERS},
    {"sweep", &GRID_VALUE, .is_written = has_sweep},
    {0},
};

static const GratingDocument DEFAULT_DOCUMENT = {
    .grating = {.n_above = {.n = 1}, .n_below = {.n = 1}, .tolerance = 1e-3}};

const Record GRATING_DOCUMENT_RECORD = {DOCUMENT_KEYS, sizeof(GratingDocument), &DEFAULT_DOCUMENT,
                                        .finish = finish_document};
