#include "input/table.h"

#include "input/number.h"
#include "scene/shared_table.h"

#include <stdlib.h>

static size_t items_in(const NumberTable *table) { return table->rows * (table->columns + 1); }

static size_t items_so_far(const Scene *scene) {
    size_t items = 0;
    for (size_t i = 0; i < scene->media_count; i++) items += items_in(&scene->media[i].phase_table);
    for (size_t i = 0; i < scene->source_count; i++)
        items += items_in(&scene->sources[i].pattern) + items_in(&scene->sources[i].orders);
    return items;
}

static bool read_rows(const Reader *reader, const Key *key, const Node *rows, NumberTable *table) {
    TurbidError *error = reader->error;
    if (!expect_kind(rows, NODE_LIST, "a file's name or a list of rows", error)) return false;
    for (const Node *row = rows->first; row; row = row->next) {
        if (!expect_kind(row, NODE_LIST, "a row of numbers, as in [[1, 2], [3, 4]]", error)) return false;
        if (row->count != rows->first->count)
            return refuse_node(error, row, "rows differ in length: this row has %zu, but the first has %zu",
                               row->count, rows->first->count);
    }
    if (!rows->first || !rows->first->count) return refuse_node(error, rows, "there are no rows of numbers");
    *table = (NumberTable){.rows = rows->count, .columns = rows->first->count};
    if (items_so_far(reader->scene) > MAX_TABLE_ITEMS)
        return refuse_node(error, rows, "a scene's tables may have %d numbers and rows in all",
                           MAX_TABLE_ITEMS);
    double *values = calloc(table->rows * table->columns, sizeof *values), *value = values;
    if (!value) return fail(error, "out of memory");
    const Key number = {.least = key->least, .most = key->most};
    for (const Node *row = rows->first; row; row = row->next)
        for (const Node *cell = row->first; cell; cell = cell->next)
            if (!REAL_VALUE.read(reader, &number, cell, value++)) {
                free(values);
                return false;
            }
    table->shared = shared_table_create(values, table->rows, table->columns);
    if (!table->shared) return fail(error, "out of memory");
    table->values = table->shared->values;
    return true;
}

bool table_read(const Reader *reader, const Key *key, const Node *node, void *owner, TableCheck check) {
    NumberTable *table = key_field(key, owner);
    if (node->kind != NODE_TEXT)
        return read_rows(reader, key, node, table) && check(table, node, reader->error);
    Tree tree = {0};
    Node *rows = tree_add(&tree, NULL, NULL, node->origin, reader->error);
    const bool ok = rows && table_file_read(node, &tree, rows, reader->error) &&
                    read_rows(reader, key, rows, table) && check(table, rows, reader->error) &&
                    input_files_add(reader->files, rows->origin.name, reader->error);
    tree_free(&tree);
    return ok;
}

void table_write(Writer *writer, const Key *key, const void *owner) {
    const NumberTable *table = key_value(key, owner);
    write_list_start(writer, true);
    for (size_t row = 0; row < table->rows; row++)
        write_real_list(writer, table->values + row * table->columns, table->columns);
    write_list_end(writer);
}
