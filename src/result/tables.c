#include "result/tables.h"

#include "base/memory.h"
#include "h5/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GROUP "tables"

void tables_write(Container *file, const TableSet *tables, bool compress) {
    if (!tables->count) return;
    const Handle group = group_create(file, file->root, GROUP);
    for (size_t i = 0; i < tables->count; i++) {
        const SharedTable *table = tables->items[i];
        const Shape shape = {2, {table->rows, table->columns}};
        const Array array = array_create(file, group, table->digest, TYPE_DOUBLE, shape, compress);
        array_write(file, &array, (Range){0, shape_elements(&shape)}, table->values);
        release(file, array.dataset);
    }
    release(file, group);
}

static bool read_values(Container *file, const Array *array, SharedTable **table, TurbidError *error) {
    const uint64_t count = shape_elements(&array->shape);
    if (!memory_check(memory_room(""), count * sizeof(double), 1, error)) return false;
    double *values = calloc(count, sizeof *values);
    if (values) array_read(file, array, (Range){0, count}, values);
    *table = values ? shared_table_create(values, array->shape.sizes[0], array->shape.sizes[1]) : NULL;
    return *table || fail(error, "out of memory for a table");
}

bool tables_read_one(Container *file, const char *digest, SharedTable **table, TurbidError *error) {
    char path[sizeof GROUP + TABLE_DIGEST_SIZE];
    snprintf(path, sizeof path, GROUP "/%.32s", digest);
    const Array array = array_open(file, path, TYPE_DOUBLE);
    const uint64_t rows = array.shape.sizes[0], columns = array.shape.sizes[1];
    require(file, array.shape.rank == 2 && rows && columns && rows <= MAX_SCENE_NUMBERS / columns);
    *table = NULL;
    const bool ok = file->failed || read_values(file, &array, table, error);
    release(file, array.dataset);
    if (*table) require(file, strcmp((*table)->digest, digest) == 0);
    if (file->failed) {
        shared_table_release(*table);
        *table = NULL;
    }
    return ok;
}

bool tables_read(Container *file, TableSet *tables, TurbidError *error) {
    if (!has_link(file, GROUP)) return true;
    const uint64_t count = group_size(file, GROUP);
    bool ok = true;
    for (uint64_t i = 0; ok && i < count && !file->failed; i++) {
        char digest[TABLE_DIGEST_SIZE];
        group_member_name(file, GROUP, i, digest, sizeof digest);
        SharedTable *table;
        ok = tables_read_one(file, digest, &table, error) &&
             (!table || table_set_add(tables, table) || fail(error, "out of memory"));
    }
    return ok;
}

SharedTable *table_read_from_result(const char *path, const char *digest, TurbidError *error) {
    Container file = container_open(path);
    SharedTable *table = NULL;
    if (file.failed)
        error_set(error, TURBID_BAD_INPUT, "it cannot be opened as a result");
    else if (tables_read_one(&file, digest, &table, error) && !table)
        error_set(error, TURBID_BAD_INPUT, "it has no sound table with this digest");
    container_close(&file);
    return table;
}
