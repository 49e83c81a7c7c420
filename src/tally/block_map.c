#include "tally/block_map.h"

#include "base/threads.h"

#include <stdlib.h>
#include <string.h>

/* The search starts at `guess`. SIZE_MAX if there is none. */
static size_t find_block(const BlockTable *table, const char *name, size_t guess) {
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->blocks[(guess + i) % table->count].name, name) == 0)
            return (guess + i) % table->count;
    return SIZE_MAX;
}

/* Only the names of squares and products have a dot. Results of physics versions before 4 have mean paths
 * only in voxels and meshes. */
static bool may_be_absent(const char *name) {
    const char *slash = strrchr(name, '/');
    return strchr(name, '.') || strcmp(name, POLARIZATION_BLOCK) == 0 ||
           (slash != strchr(name, '/') && strcmp(slash, "/paths") == 0);
}

static bool connect_blocks(BlockMap *map) {
    for (size_t i = 0; i < map->stored.count; i++) map->blocks[i] = SIZE_MAX;
    for (size_t i = 0; i < map->memory.count; i++) {
        const Block *block = &map->memory.blocks[i];
        const size_t found = find_block(&map->stored, block->name, i);
        if (found == SIZE_MAX && may_be_absent(block->name)) continue;
        if (found == SIZE_MAX || map->stored.blocks[found].rank != block->rank ||
            memcmp(map->stored.blocks[found].shape, block->shape, block->rank * sizeof *block->shape) != 0)
            return false;
        map->blocks[found] = i;
    }
    return true;
}

static bool connect_rows(BlockMap *map) {
    const uint64_t rows = table_rows(&map->memory), owners = 2 * map->memory.points;
    uint64_t *row_after = calloc(owners, sizeof *row_after); /* by owner; 0 for none */
    bool ok = row_after != NULL;
    for (uint64_t row = 0; ok && row < rows; row++) row_after[map->memory.owners[row]] = row + 1;
    for (uint64_t row = 0; ok && row < rows; row++) {
        const uint64_t owner = map->stored.owners[row];
        ok = owner < owners && row_after[owner];
        if (!ok) break;
        map->rows[row] = row_after[owner] - 1;
        row_after[owner] = 0;
    }
    free(row_after);
    return ok;
}

bool map_connect(BlockMap *map) {
    const BlockTable *stored = &map->stored, *memory = &map->memory;
    if (stored->parts != memory->parts || stored->part_rows != memory->part_rows ||
        stored->has_counts != memory->has_counts || stored->quantum_rows != memory->quantum_rows)
        return false;
    map->blocks = calloc(stored->count, sizeof *map->blocks);
    map->rows = calloc(table_rows(stored), sizeof *map->rows);
    return map->blocks && map->rows && connect_blocks(map) && connect_rows(map);
}

void map_free(BlockMap *map) {
    block_table_free(&map->stored);
    block_table_free(&map->memory);
    free(map->blocks);
    free(map->rows);
    *map = (BlockMap){0};
}

void map_quanta_to_memory(BlockMap *map) {
    for (uint64_t row = 0; row < map->stored.quantum_rows; row++)
        for (size_t i = 0; i < map->stored.count; i++)
            if (map->blocks[i] != SIZE_MAX)
                map->memory.quanta[row * map->memory.count + map->blocks[i]] =
                    map->stored.quanta[row * map->stored.count + i];
}

void map_quanta_to_stored(BlockMap *map) {
    for (uint64_t row = 0; row < map->stored.quantum_rows; row++)
        for (size_t i = 0; i < map->stored.count; i++)
            if (map->blocks[i] != SIZE_MAX)
                map->stored.quanta[row * map->stored.count + i] =
                    map->memory.quanta[row * map->memory.count + map->blocks[i]];
    for (size_t i = 0; i < map->stored.count; i++) map->stored.blocks[i].quantum = map->stored.quanta[i];
}

uint64_t map_stored_extent(const BlockMap *map, uint64_t counters) {
    uint64_t extent = 0;
    for (size_t i = 0; i < map->stored.count; i++)
        if (map->blocks[i] != SIZE_MAX && map->memory.blocks[map->blocks[i]].first < counters)
            extent = map->stored.blocks[i].first + block_size(&map->stored.blocks[i]);
    return extent;
}

/* Where the first counters of `stored` lie in memory, to the end of their block. A block that memory lacks
 * lies past any sums. */
static Range in_memory(const BlockMap *map, Range stored) {
    CounterPlace place = table_place(&map->stored, stored.first);
    const uint64_t count = place.left < range_size(stored) ? place.left : range_size(stored);
    place.row = map->rows[place.row];
    place.block = place.block == map->stored.count ? map->memory.count : map->blocks[place.block];
    const uint64_t first = place.block == SIZE_MAX ? UINT64_MAX - count : table_counter(&map->memory, place);
    return (Range){first, first + count};
}

static bool any_is_nonzero(const BlockMap *map, const Sums *sums, Range stored) {
    for (Range span; range_size(stored); stored.first += range_size(span)) {
        span = in_memory(map, stored);
        if (span.first < sums->counters && range_size(nonzero_run(sums->nonzero, span.first, span.end)))
            return true;
    }
    return false;
}

static void gather(const BlockMap *map, const Sums *sums, Range stored, StoredSum *values) {
    for (Range span; range_size(stored); stored.first += range_size(span)) {
        span = in_memory(map, stored);
        const uint64_t end = span.end < sums->counters ? span.end : sums->counters,
                       held = span.first < end ? end - span.first : 0;
        sums_read(sums, (Range){span.first, span.first + held}, values);
        memset(values + held, 0, (range_size(span) - held) * sizeof *values);
        values += range_size(span);
    }
}

bool map_gather(const BlockMap *map, const Sums *sums, Range stored, uint32_t threads, StoredSum *values) {
    if (!any_is_nonzero(map, sums, stored)) return false;
#pragma omp parallel for num_threads(threads) if (range_size(stored) == WINDOW_COUNTERS)
    for (uint32_t i = 0; i < threads; i++) {
        const Range share = thread_share(stored, i, threads);
        gather(map, sums, share, values + (share.first - stored.first));
    }
    return true;
}

/* The part of a window that has been filled. */
typedef struct {
    uint64_t first, count;
    StoredSum *values;
} Window;

static void window_put(Window *window, Sums *sums, uint64_t counter, StoredSum value) {
    const uint64_t place = counter % WINDOW_COUNTERS;
    if (window->count && window->first != counter - place) {
        sums_add_window(sums, window->first, window->values, window->count);
        window->count = 0;
    }
    window->first = counter - place;
    while (window->count <= place) window->values[window->count++] = (StoredSum){0};
    window->values[place] = value;
}

void map_scatter(const BlockMap *map, Range stored, const StoredSum *values, Sums *sums, StoredSum *window) {
    Window pending = {.values = window};
    for (Range span; range_size(stored); stored.first += range_size(span), values += range_size(span)) {
        span = in_memory(map, stored);
        for (uint64_t i = span.first; i < span.end && i < sums->counters; i++)
            if (sums->remote)
                window_put(&pending, sums, i, values[i - span.first]);
            else
                sums_add_at(sums, i, values[i - span.first]);
    }
    if (pending.count) sums_add_window(sums, pending.first, window, pending.count);
}
