/* From the counters as a file holds them to the same counters in memory, by the names of their blocks. */
#ifndef TURBID_TALLY_BLOCK_MAP_H
#define TURBID_TALLY_BLOCK_MAP_H

#include "tally/block_table.h"

/* Of a grating's orders. A file may lack it, and its zeros then stand for unpolarised light. So
 * only its counters enter a digest, and not its presence. */
#define POLARIZATION_BLOCK "polarization"

/* Owns all that it points to. Zeroed, it is empty. */
typedef struct {
    BlockTable stored, memory;
    size_t *blocks; /* for each stored block, its index in memory, or SIZE_MAX */
    uint64_t *rows; /* for each stored row, its index in memory */
} BlockMap;

/* Pairs the two tables. False if they differ in a block's shape or in their rows, if the stored one lacks
 * more than sums of squares and products and mean paths, or when memory runs out. */
bool map_connect(BlockMap *map);
void map_free(BlockMap *map);

void map_quanta_to_memory(BlockMap *map);
void map_quanta_to_stored(BlockMap *map);

/* How many stored counters hold all of the first `counters` in memory, where there is one row. */
uint64_t map_stored_extent(const BlockMap *map, uint64_t counters);
/* Gives `values` a span of the stored counters. False, without doing so, if all of them are zero. */
bool map_gather(const BlockMap *map, const Sums *sums, Range stored, uint32_t threads, StoredSum *values);
/* Adds a span of the stored counters, but for those past the end of `sums`. `window` has room for
 * WINDOW_COUNTERS. */
void map_scatter(const BlockMap *map, Range stored, const StoredSum *values, Sums *sums, StoredSum *window);

#endif
