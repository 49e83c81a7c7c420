#include "scene/table_keys.h"

#include "config/number.h"
#include "config/words.h"

#include <stdlib.h>
#include <string.h>

const Node *table_row(const Node *rows, size_t row) {
    const Node *item = rows->kind == NODE_LIST ? rows->first : NULL;
    while (item && row--) item = item->next;
    return item ? item : rows;
}

static bool check_shape(const Node *rows, TurbidError *error) {
    if (!expect_kind(rows, NODE_LIST, "a file's name or a list of rows", error)) return false;
    for (const Node *row = rows->first; row; row = row->next) {
        if (!expect_kind(row, NODE_LIST, "a row of numbers, as in [[1, 2], [3, 4]]", error)) return false;
        if (row->count != rows->first->count)
            return refuse_node(error, row, "rows differ in length: this row has %zu, but the first has %zu",
                               row->count, rows->first->count);
    }
    return (rows->first && rows->first->count) || refuse_node(error, rows, "there are no rows of numbers");
}

static bool read_listed(const Reader *reader, const Key *key, const Node *rows, SharedTable **table) {
    if (!check_shape(rows, reader->error)) return false;
    double *values = calloc(rows->count * rows->first->count, sizeof *values), *value = values;
    if (!values) return fail(reader->error, "out of memory");
    const Key number = {.least = key->least, .most = key->most};
    for (const Node *row = rows->first; row; row = row->next)
        for (const Node *cell = row->first; cell; cell = cell->next)
            if (!REAL_VALUE.read(reader, &number, cell, value++)) {
                free(values);
                return false;
            }
    *table = shared_table_create(values, rows->count, rows->first->count);
    return *table || fail(reader->error, "out of memory");
}

typedef struct {
    uint64_t rows, columns;
    const char *digest, *file;
} TableName;

static bool read_text(const Reader *reader, const Key *key, const Node *node, void *owner) {
    *(const char **)key_field(key, owner) = node->text;
    return expect_kind(node, NODE_TEXT, "a text", reader->error);
}

static const ValueType TEXT_VALUE = {read_text, NULL};
static const Key NAME_KEYS[] = {
    {KEY(TableName, rows, COUNT_VALUE), .required = true, .least_count = 1, .most_count = MAX_TABLE_NUMBERS},
    {KEY(TableName, columns, COUNT_VALUE), .required = true, .least_count = 1,
     .most_count = MAX_SCENE_NUMBERS},
    {KEY(TableName, digest, TEXT_VALUE), .required = true},
    {KEY(TableName, file, TEXT_VALUE)},
    {0},
};
static const Record NAME_RECORD = {NAME_KEYS, .size = sizeof(TableName)};

/* The first `file` beside a `digest`, so that a result need be named only once, even if for its volume. */
/* NOLINTNEXTLINE(misc-no-recursion): a tree has at most MAX_DEPTH levels */
static const Node *find_result(const Node *node) {
    const Node *file = node_find(node, "digest") ? node_find(node, "file") : NULL;
    if (file && file->kind == NODE_TEXT) return file;
    file = NULL;
    for (const Node *child = node->first; child && !file; child = child->next)
        if (child->kind == NODE_MAP) file = find_result(child);
    return file;
}

static bool read_named(const Reader *reader, const Node *node, SharedTable **table) {
    const SceneInput *input = scene_input(reader);
    TableName name = {.digest = ""};
    TRY(record_read(reader, &NAME_RECORD, node, &name));
    const Node *root = node, *file = node_find(node, "file");
    while (root->parent) root = root->parent;
    if (!file) file = find_result(root);
    if (file && input->loader) {
        *table = input->loader->read_stored_table(reader, node, file, name.digest);
        if (!*table) return false;
    } else {
        *table = table_set_find(input->tables, name.digest);
        if (!*table)
            return refuse_node(
                reader->error, node,
                "the numbers of a stored scene's table are in its result; name that as 'file'");
    }
    return ((*table)->rows == name.rows && (*table)->columns == name.columns) ||
           refuse_node(reader->error, node, "the table with this digest has %zu rows and %zu columns",
                       (*table)->rows, (*table)->columns);
}

/* The range is checked here too, for numbers that were not read from text under this key. */
static bool check_limits(const Reader *reader, const Key *key, const NumberTable *table, const Node *rows) {
    const TableTotals totals = scene_table_totals(scene_so_far(reader));
    if (totals.numbers > MAX_SCENE_NUMBERS || totals.rows > MAX_SCENE_ROWS)
        return refuse_node(reader->error, rows, "a scene's tables may have %d numbers and %d rows in all",
                           MAX_SCENE_NUMBERS, MAX_SCENE_ROWS);
    for (size_t i = 0; i < table->rows * table->columns; i++)
        if (!(table->values[i] >= key->least && table->values[i] <= key->most))
            return refuse_node(
                reader->error, rows, "row %zu has %g in column %zu, but numbers must be from %g to %g",
                i / table->columns + 1, table->values[i], i % table->columns + 1, key->least, key->most);
    return true;
}

static bool read_file(const Reader *reader, const Key *key, const Node *name, Tree *tree, const Node **rows,
                      SharedTable **table) {
    if (reads_stored(reader)) return refuse_node(reader->error, name, "a stored scene names no file");
    Node *list = tree_add(tree, NULL, NULL, name->origin, reader->error);
    if (!list) return false;
    *rows = list;
    *table = scene_input(reader)->loader->read_table(reader, key, name, tree, list);
    return *table != NULL;
}

NumberTable table_view(SharedTable *shared) {
    return shared ? (NumberTable){shared->values, shared->rows, shared->columns, shared} : (NumberTable){0};
}

/* Gives the field this table, or an equal one that the input's set has already. */
static bool take_table(const Reader *reader, SharedTable *shared, NumberTable *table) {
    shared = table_set_intern(scene_input(reader)->tables, shared);
    if (!shared) return fail(reader->error, "out of memory");
    *table = table_view(shared);
    return true;
}

/* `tree` gets the nodes of a file's rows. */
static bool read_checked(const Reader *reader, const Key *key, const Node *node, NumberTable *table,
                         TableCheck check, Tree *tree) {
    const Node *rows = node;
    SharedTable *shared = NULL;
    const bool is_read = node->kind == NODE_TEXT  ? read_file(reader, key, node, tree, &rows, &shared)
                         : node->kind == NODE_MAP ? read_named(reader, node, &shared)
                                                  : read_listed(reader, key, node, &shared);
    if (!is_read) {
        shared_table_release(shared);
        return false;
    }
    TRY(take_table(reader, shared, table));
    TRY(check_limits(reader, key, table, rows));
    return check(table, rows, reader->error);
}

bool table_read(const Reader *reader, const Key *key, const Node *node, void *owner, TableCheck check) {
    Tree tree = {.extra_nodes = MAX_SCENE_ROWS};
    const bool ok = read_checked(reader, key, node, key_field(key, owner), check, &tree);
    tree_free(&tree);
    return ok;
}

bool table_adopt(const Reader *reader, const Key *key, const Node *node, SharedTable *table, void *owner) {
    TRY(take_table(reader, table, key_field(key, owner)));
    return check_limits(reader, key, key_field(key, owner), node);
}

bool table_heading_has(const Node *rows, const char *const *words, char word[HEADING_WORD_SIZE]) {
    for (const char *at = rows->text && rows->kind == NODE_LIST ? rows->text : ""; *at;) {
        const size_t letters = strspn(at, LETTERS), length = letters ? letters : 1;
        snprintf(word, HEADING_WORD_SIZE, "%.*s", (int)(length < HEADING_WORD_SIZE ? length : 0), at);
        if (word_index(words, word) >= 0) return true;
        at += length;
    }
    return false;
}

bool table_check_curve(const NumberTable *table, const Node *rows, const char *along, TurbidError *error) {
    if (table->columns != 2 || table->rows < 2)
        return refuse_node(error, rows, "expected two or more rows [%s, value], not %zu of %zu numbers",
                           along, table->rows, table->columns);
    bool has_area = false;
    for (size_t row = 0; row < table->rows; row++) {
        const double *point = table->values + 2 * row;
        if (point[1] < 0)
            return refuse_node(error, table_row(rows, row),
                               "the value %g is negative; put 0 where there is no light", point[1]);
        if (row && point[0] < point[-2])
            return refuse_node(error, table_row(rows, row), "the %s falls from %g to %g", along, point[-2],
                               point[0]);
        has_area |= row && (point[0] - point[-2]) * (point[1] + point[-1]) > 1e-200;
    }
    return has_area || refuse_node(error, rows, "there is no area under the curve");
}

static void write_name(Writer *writer, const SharedTable *table) {
    write_map_start(writer, true);
    write_plain(writer, "rows");
    write_plain(writer, real_text((double)table->rows).text);
    write_plain(writer, "columns");
    write_plain(writer, real_text((double)table->columns).text);
    write_plain(writer, "digest");
    write_text(writer, table->digest);
    write_map_end(writer);
}

void table_write(Writer *writer, const Key *key, const void *owner) {
    const NumberTable *table = key_value(key, owner);
    if (table->shared && scene_names_tables(written_scene(writer))) {
        write_name(writer, table->shared);
        return;
    }
    write_list_start(writer, true);
    for (size_t row = 0; row < table->rows; row++)
        write_real_list(writer, table->values + row * table->columns, table->columns);
    write_list_end(writer);
}
