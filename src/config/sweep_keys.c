/* Reads the value of a `sweep` key: lists, ranges and the columns of a CSV file. */
#include "config/sweep.h"

#include "config/columns.h"
#include "config/grid_text.h"
#include "config/keys.h"
#include "config/number.h"
#include "config/settings.h"
#include "config/steps.h"
#include "config/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    DocumentSweep *sweep;
    const Node *labels; /* a name, a list of names, or NULL */
    uint64_t most_points, value_count;
    TurbidError *error;
} SweepReader;

/* For keys that are looked up where they are used. */
static bool read_nothing(const Reader *reader, const Key *key, const Node *node, void *owner) {
    (void)reader, (void)key, (void)node, (void)owner;
    return true;
}
static const ValueType ANY_VALUE = {read_nothing, NULL};

static const Key SWEPT_STEPS_KEYS[] = {
    STEPS_KEYS(MAX_SWEPT_VALUES), {.name = "with", .value = &ANY_VALUE}, {0}};
static const Key LISTED_KEYS[] = {
    {.name = "values", .value = &ANY_VALUE}, {.name = "with", .value = &ANY_VALUE}, {0}};
static const Record LISTED_RECORD = {.keys = LISTED_KEYS};

static const Node *first_label(const Node *labels) {
    return labels && labels->kind == NODE_LIST ? labels->first : labels;
}
static const Node *next_label(const Node *label) { return label->key ? NULL : label->next; }

static bool is_label(const SweepReader *reader, const char *name) {
    for (const Node *label = first_label(reader->labels); label; label = next_label(label))
        if (label->text && strcmp(label->text, name) == 0) return true;
    return false;
}

static bool check_labels(const SweepReader *reader) {
    const SweepGrid *grid = &reader->sweep->grid;
    for (const Node *label = first_label(reader->labels); label; label = next_label(label)) {
        if (!expect_kind(label, NODE_TEXT, "the name of a column", reader->error)) return false;
        Hint hint = {.typed = label->text};
        bool is_found = false;
        for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++) {
            hint_offer(&hint, key->name);
            is_found |= strcmp(key->name, label->text) == 0;
        }
        if (!is_found)
            return refuse_node(reader->error, label, "there is no column '%.80s'%s", label->text,
                               hint_text(&hint));
        if (strpbrk(label->text, "./\r\n\t"))
            return refuse_node(reader->error, label, "a label cannot contain '/', '.' or control characters");
    }
    return true;
}

static bool add_axis(const SweepReader *reader, uint64_t size, const Node *node) {
    SweepGrid *grid = &reader->sweep->grid;
    if (grid->axis_count == MAX_SWEEP_AXES)
        return refuse_node(reader->error, node, "a sweep may have at most %d axes", MAX_SWEEP_AXES);
    const uint64_t points = grid_points(grid);
    if (size > reader->most_points / points)
        return refuse_node(reader->error, node, "this makes %.0f points, but a sweep may have %" PRIu64,
                           (double)size * (double)points, reader->most_points);
    grid->sizes[grid->axis_count++] = size;
    return true;
}

/* Adds a key to the last axis, and returns the room for its values; or NULL. */
static const Node **add_key(SweepReader *reader, const char *name, Origin origin) {
    DocumentSweep *sweep = reader->sweep;
    SweepGrid *grid = &sweep->grid;
    const uint64_t size = grid->sizes[grid->axis_count - 1];
    bool ok = (grid->key_count < MAX_SWEPT_KEYS && (reader->value_count += size) <= MAX_SWEPT_VALUES) ||
              refuse_at(reader->error, origin, "a sweep may have at most %d keys, and %d values in all",
                        MAX_SWEPT_KEYS, MAX_SWEPT_VALUES);
    if (ok && (strlen(name) > MAX_KEY_BYTES || !strcmp(name, "file") || !strcmp(name, "labels")))
        ok = refuse_at(reader->error, origin, "'%.80s' cannot be the name of a column", name);
    for (const SweptKey *key = grid->keys; ok && key < grid->keys + grid->key_count; key++)
        if (strcmp(name, key->name) == 0)
            ok = refuse_at(reader->error, origin, "the key '%s' is repeated in the sweep", name);
        else if (setting_overrides(sweep->vocabulary->rivals, name, key->name))
            ok = refuse_at(reader->error, origin, "'%s' would override the swept '%s'", name, key->name);
    if (!ok) return NULL;
    const uint32_t index = grid->key_count++;
    grid->keys[index] = (SweptKey){.name = strdup(name),
                                   .axis = grid->axis_count - 1,
                                   .values = (char **)calloc(size, sizeof(char *)),
                                   .is_label = is_label(reader, name)};
    sweep->origins[index] = origin;
    sweep->values[index] = (const Node **)calloc(size, sizeof(const Node *));
    if (grid->keys[index].name && grid->keys[index].values && sweep->values[index])
        return sweep->values[index];
    error_set(reader->error, TURBID_FAILED, "out of memory");
    return NULL;
}

static bool join_axis(const SweepReader *reader, uint64_t size, const Node *with) {
    const SweepGrid *grid = &reader->sweep->grid;
    if (!expect_kind(with, NODE_TEXT, "the swept key above this one", reader->error)) return false;
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        if (key->axis == grid->axis_count - 1 && strcmp(key->name, with->text) == 0)
            return size == grid->sizes[key->axis] ||
                   refuse_node(reader->error, with, "'%s' has %" PRIu64 " values, but this has %" PRIu64,
                               key->name, grid->sizes[key->axis], size);
    return refuse_node(reader->error, with, "'%.80s' is not the swept key just above this one", with->text);
}

static const Node **add_entry(SweepReader *reader, const Node *entry, uint64_t size) {
    const Node *with = node_find(entry, "with");
    return (with ? join_axis(reader, size, with) : add_axis(reader, size, entry))
               ? add_key(reader, entry->key, entry->origin)
               : NULL;
}

static bool read_list(SweepReader *reader, const Node *entry, const Node *list) {
    if (!expect_kind(list, NODE_LIST, "a list of values, or {from, to, steps}", reader->error)) return false;
    if (!list->count) return refuse_node(reader->error, list, "the list is empty");
    const Node **value = add_entry(reader, entry, list->count);
    for (const Node *item = list->first; value && item; item = item->next) *value++ = item;
    return value != NULL;
}

static bool read_steps(SweepReader *reader, const Node *entry) {
    TurbidError *error = reader->error;
    Steps steps = {0};
    TRY(steps_read(SWEPT_STEPS_KEYS, entry, &steps, error));
    const Node **values = add_entry(reader, entry, steps.steps);
    Tree *tree = &reader->sweep->base.tree;
    for (uint64_t i = 0; values && i < steps.steps; i++) {
        const double value = step_value(&steps, i);
        Node *node = tree_add(tree, NULL, NULL, node_latest_within(entry)->origin, error);
        if (!node || !tree_set_text(tree, node, real_text(value).text, error)) return false;
        values[i] = node;
    }
    return values != NULL;
}

/* Labels come first, since the first key names the axis. */
static bool add_columns(SweepReader *reader, const Columns *columns, bool as_labels) {
    for (size_t i = 0; i < columns->count; i++) {
        if (!columns->names[i] || is_label(reader, columns->names[i]) != as_labels) continue;
        const Node **values = add_key(reader, columns->names[i], columns->header);
        if (!values) return false;
        for (size_t row = 0; row < columns->rows; row++) values[row] = columns->cells[i][row];
    }
    return true;
}

static bool read_file(SweepReader *reader, const Node *name) {
    if (!expect_kind(name, NODE_TEXT, "the name of a CSV file", reader->error)) return false;
    if (name->array) return refuse_node(reader->error, name, "expected the name of a CSV file, not an array");
    const SweptDocument document = {reader->sweep->base.root, reader->sweep->vocabulary};
    Columns columns;
    const bool ok = columns_read(&document, name, &reader->sweep->base.tree, &columns, reader->error) &&
                    add_axis(reader, columns.rows, name) && add_columns(reader, &columns, true) &&
                    add_columns(reader, &columns, false);
    reader->sweep->file = columns.header.name;
    columns_free(&columns);
    return ok;
}

static bool read_entry(SweepReader *reader, const Node *entry) {
    if (strcmp(entry->key, "file") == 0) return read_file(reader, entry);
    if (entry->kind != NODE_MAP) return read_list(reader, entry, entry);
    const Node *list = node_find(entry, "values");
    if (!list) return read_steps(reader, entry);
    return record_read(&(Reader){.error = reader->error}, &LISTED_RECORD, entry, reader) &&
           read_list(reader, entry, list);
}

static bool spell_values(DocumentSweep *sweep, TurbidError *error) {
    SweepGrid *grid = &sweep->grid;
    for (uint32_t i = 0; i < grid->key_count; i++) {
        SweptKey *key = &grid->keys[i];
        const bool is_name = sweep->vocabulary->takes_name && sweep->vocabulary->takes_name(key->name);
        key->is_numeric = true;
        for (uint64_t place = 0; place < grid->sizes[key->axis]; place++) {
            bool is_number;
            key->values[place] = (is_name ? name_to_yaml : node_to_yaml)(sweep->values[i][place], &is_number);
            if (!key->values[place]) return fail(error, "out of memory");
            key->is_numeric &= is_number;
        }
    }
    return true;
}

bool sweep_read_keys(DocumentSweep *sweep, uint64_t most_points, TurbidError *error) {
    const Node *node = sweep->node;
    TRY(expect_kind(node, NODE_MAP, "a map such as {media.skin.mua: [0.01, 0.02]}", error));
    SweepReader reader = {sweep, node_find(node, "labels"), most_points, .error = error};
    for (const Node *entry = node->first; entry; entry = entry->next)
        if (entry != reader.labels) TRY(read_entry(&reader, entry));
    if (!sweep->grid.key_count) return refuse_node(error, node, "no key is swept");
    TRY(check_labels(&reader));
    return spell_values(sweep, error);
}
