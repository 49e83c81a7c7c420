#include "result/table_file.h"

#include "h5/array.h"

#include <string.h>

static Handle block_type(Container *file) {
    const Handle name = text_type(file, BLOCK_NAME_SIZE);
    const Member members[] = {{"name", offsetof(Block, name), .type = name},
                              {"rank", offsetof(Block, rank), .type = TYPE_UINT32},
                              {"shape", offsetof(Block, shape), TYPE_UINT64, MAX_BLOCK_RANK},
                              {"first", offsetof(Block, first), .type = TYPE_UINT64},
                              {"quantum", offsetof(Block, quantum), .type = TYPE_DOUBLE}};
    const Handle type = struct_type(file, sizeof(Block), members, sizeof members / sizeof *members);
    release(file, name);
    return type;
}

static void write_whole(Container *file, Handle group, const char *name, Handle type, Shape shape,
                        const void *values) {
    const Array array = array_create(file, group, name, type, shape, true);
    array_write(file, &array, (Range){0, shape_elements(&shape)}, values);
    release(file, array.dataset);
}

void block_table_write(Container *file, Handle group, const BlockTable *table) {
    const Handle type = block_type(file);
    write_whole(file, group, "blocks", type, list_shape(table->count), table->blocks);
    release(file, type);
    if (!table->has_counts) return;
    write_whole(file, group, "points", TYPE_UINT64, (Shape){2, {table->parts, table->part_rows}},
                table->owners);
    write_whole(file, group, "quanta", TYPE_DOUBLE, (Shape){2, {table->quantum_rows, table->count}},
                table->quanta);
}

static Shape shape_at(Container *file, const char *path, int rank) {
    const Array array = array_open(file, path, NO_HANDLE);
    require(file, array.shape.rank == rank && shape_elements(&array.shape) > 0 && array_is_backed(&array));
    release(file, array.dataset);
    return array.shape;
}

static void read_whole(Container *file, const char *path, Handle type, uint64_t count, void *values) {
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
                          .has_counts = has_link(file, "/exact/points"),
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
    const Handle type = block_type(file);
    read_whole(file, "/exact/blocks", type, table->count, table->blocks);
    release(file, type);
    require(file, blocks_are_sound(table));
    for (size_t i = 0; i < table->count; i++) table->quanta[i] = table->blocks[i].quantum;
    if (!table->has_counts) return;
    read_whole(file, "/exact/points", TYPE_UINT64, table_rows(table), table->owners);
    read_whole(file, "/exact/quanta", TYPE_DOUBLE, table->quantum_rows * table->count, table->quanta);
}
