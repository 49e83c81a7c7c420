#include "result/table_file.h"

#include "h5/array.h"

#include <string.h>

static hid_t block_type(Container *file) {
    const hid_t type = checked(file, H5Tcreate(H5T_COMPOUND, sizeof(Block)));
    const hid_t name = text_type(file, BLOCK_NAME_SIZE);
    const hid_t shape = checked(file, H5Tarray_create2(H5T_NATIVE_UINT64, 1, &(hsize_t){MAX_BLOCK_RANK}));
    checked(file, H5Tinsert(type, "name", offsetof(Block, name), name));
    checked(file, H5Tinsert(type, "rank", offsetof(Block, rank), H5T_NATIVE_UINT32));
    checked(file, H5Tinsert(type, "shape", offsetof(Block, shape), shape));
    checked(file, H5Tinsert(type, "first", offsetof(Block, first), H5T_NATIVE_UINT64));
    checked(file, H5Tinsert(type, "quantum", offsetof(Block, quantum), H5T_NATIVE_DOUBLE));
    release(file, shape);
    release(file, name);
    return type;
}

static void write_whole(Container *file, hid_t group, const char *name, hid_t type, Shape shape,
                        const void *values) {
    const Array array = array_create(file, group, name, type, shape, true);
    array_write(file, &array, (Range){0, shape_elements(&shape)}, values);
    release(file, array.dataset);
}

void block_table_write(Container *file, hid_t group, const BlockTable *table) {
    const hid_t type = block_type(file);
    write_whole(file, group, "blocks", type, list_shape(table->count), table->blocks);
    release(file, type);
    if (!table->has_counts) return;
    write_whole(file, group, "points", H5T_NATIVE_UINT64, (Shape){2, {table->parts, table->part_rows}},
                table->owners);
    write_whole(file, group, "quanta", H5T_NATIVE_DOUBLE, (Shape){2, {table->quantum_rows, table->count}},
                table->quanta);
}

static Shape shape_at(Container *file, const char *path, int rank) {
    const Array array = array_open(file, path, H5I_INVALID_HID);
    release(file, array.dataset);
    require(file, array.shape.rank == rank && shape_elements(&array.shape) > 0);
    return array.shape;
}

static void read_whole(Container *file, const char *path, hid_t type, uint64_t count, void *values) {
    const Array array = array_open(file, path, type);
    require(file, shape_elements(&array.shape) == count);
    array_read(file, &array, (Range){0, count}, values);
    release(file, array.dataset);
}

static bool blocks_are_sound(const BlockTable *table) {
    uint64_t end = 0;
    for (const Block *block = table->blocks; block < table->blocks + table->count; block++) {
        if (!memchr(block->name, 0, sizeof block->name) || !block->rank || block->rank > MAX_BLOCK_RANK ||
            block->first != end || __builtin_add_overflow(end, block_size(block), &end))
            return false;
    }
    return end > 0;
}

void block_table_read(Container *file, BlockTable *table) {
    *table = (BlockTable){.count = shape_at(file, "/exact/blocks", 1).sizes[0],
                          .parts = 1,
                          .part_rows = 1,
                          .has_counts = H5Lexists(file->root, "/exact/points", H5P_DEFAULT) > 0,
                          .quantum_rows = 1};
    if (table->has_counts) {
        const Shape rows = shape_at(file, "/exact/points", 2);
        table->parts = rows.sizes[0];
        table->part_rows = rows.sizes[1];
        table->quantum_rows = shape_at(file, "/exact/quanta", 2).sizes[0];
    }
    table->points = table_rows(table) - (table->part_rows > 1 ? table->parts : 0);
    require(file, !file->failed && table_allocate(table));
    if (file->failed) return;
    const hid_t type = block_type(file);
    read_whole(file, "/exact/blocks", type, table->count, table->blocks);
    release(file, type);
    require(file, blocks_are_sound(table));
    for (size_t i = 0; i < table->count; i++) table->quanta[i] = table->blocks[i].quantum;
    if (!table->has_counts) return;
    read_whole(file, "/exact/points", H5T_NATIVE_UINT64, table_rows(table), table->owners);
    read_whole(file, "/exact/quanta", H5T_NATIVE_DOUBLE, table->quantum_rows * table->count, table->quanta);
}
