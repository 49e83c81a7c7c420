#include "tally/block_table.h"

#include "tally/layout.h"
#include "tally/parts.h"

#include <stdlib.h>
#include <string.h>

bool table_allocate(BlockTable *table) {
    table->blocks = calloc(table->count, sizeof *table->blocks);
    table->owners = calloc(table_rows(table), sizeof *table->owners);
    table->quanta = calloc(table->quantum_rows, table->count * sizeof *table->quanta);
    return table->blocks && table->owners && table->quanta;
}

bool table_of_scene(const Scene *scene, BlockTable *table) {
    const Parts parts = scene->sweep ? parts_of(scene) : (Parts){.count = 1};
    *table = (BlockTable){.count = layout_blocks(scene, NULL),
                          .parts = parts.count,
                          .part_rows = 1 + parts.perturbations,
                          .has_counts = scene->sweep != NULL,
                          .points = scene_points(scene),
                          .quantum_rows = scene_points(scene)};
    if (!table_allocate(table)) return false;
    layout_blocks(scene, table->blocks);
    uint64_t *owner = table->owners;
    for (uint64_t part = 0; scene->sweep && part < parts.count; part++) {
        *owner++ = part_point(scene, &parts, part, 0) + (parts.perturbations ? table->points : 0);
        for (uint64_t perturbation = 0; perturbation < parts.perturbations; perturbation++)
            *owner++ = part_point(scene, &parts, part, perturbation);
    }
    return true;
}

static bool lay_out_point(const Sweep *sweep, uint64_t index, Block *blocks) {
    Scene point;
    TRY(sweep_make_point(sweep, index, &point, &(TurbidError){0}));
    layout_blocks(&point, blocks);
    scene_free(&point);
    return true;
}

bool table_add_quanta(const Scene *scene, BlockTable *table) {
    if (scene->quanta) {
        memcpy(table->quanta, scene->quanta, table->points * table->count * sizeof *table->quanta);
        return true;
    }
    /* The first point comes last, so that the blocks are left with its quanta. */
    for (uint64_t point = table->points; point-- > 0;) {
        if (scene->sweep) TRY(lay_out_point(scene->sweep, point, table->blocks));
        for (size_t i = 0; i < table->count; i++)
            table->quanta[point * table->count + i] = table->blocks[i].quantum;
    }
    return true;
}

void block_table_free(BlockTable *table) {
    free(table->blocks);
    free(table->owners);
    free(table->quanta);
    *table = (BlockTable){0};
}

static uint64_t row_counters(const BlockTable *table) {
    const Block *last = &table->blocks[table->count - 1];
    return last->first + block_size(last);
}

static uint64_t part_counters(const BlockTable *table) {
    return table->part_rows * row_counters(table) + table->has_counts;
}

uint64_t table_counters(const BlockTable *table) { return table->parts * part_counters(table); }

CounterPlace table_place(const BlockTable *table, uint64_t counter) {
    const uint64_t width = row_counters(table), length = part_counters(table);
    const uint64_t first_row = counter / length * table->part_rows, row = counter % length / width;
    if (row == table->part_rows) return (CounterPlace){first_row, table->count, 0, 1};
    const uint64_t offset = counter % length % width;
    size_t low = 0;
    for (size_t high = table->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(table->blocks[middle].first <= offset ? &low : &high) = middle;
    }
    const uint64_t index = offset - table->blocks[low].first;
    return (CounterPlace){first_row + row, low, index, block_size(&table->blocks[low]) - index};
}

uint64_t table_counter(const BlockTable *table, CounterPlace place) {
    const uint64_t length = part_counters(table), start = place.row / table->part_rows * length;
    if (place.block == table->count) return start + length - 1;
    return start + place.row % table->part_rows * row_counters(table) + table->blocks[place.block].first +
           place.index;
}
