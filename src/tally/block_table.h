/* What each of a run's counters is. The counters are parts, each of rows and perhaps one counter more for its
 * counts of items and batches. A row is one point's blocks. Without a sweep there is one row. */
#ifndef TURBID_TALLY_BLOCK_TABLE_H
#define TURBID_TALLY_BLOCK_TABLE_H

#include "sums/sums.h"
#include "tally/block.h"

/* Owns all that it points to. Zeroed, it is empty. */
typedef struct {
    Block *blocks; /* of a row, one after another */
    size_t count;
    uint64_t parts, part_rows;
    bool has_counts;
    uint64_t points;
    /* Each row's point. The scene that reused paths were traced in has `points` plus its first
     * perturbation's. */
    uint64_t *owners;
    double *quanta;        /* for each of `quantum_rows` and each block; 0 for a block that is absent */
    uint64_t quantum_rows; /* `points`, or 1 where all are alike */
} BlockTable;

/* Gives a table whose numbers are set its arrays, zeroed. This and the next return false when memory runs
 * out, and leave the table to be freed. */
bool table_allocate(BlockTable *table);
/* The layout that a new run of the scene has, without the quanta. */
bool table_of_scene(const Scene *scene, BlockTable *table);
/* Adds the quanta. A sweep needs its points, unless it comes from a result and so has Scene.quanta. False if
 * a point cannot be made, as when memory runs out. */
bool table_add_quanta(const Scene *scene, BlockTable *table);
void block_table_free(BlockTable *table);

static inline uint64_t table_rows(const BlockTable *table) { return table->parts * table->part_rows; }
uint64_t table_counters(const BlockTable *table);

typedef struct {
    uint64_t row;         /* for the counts of a part, its first */
    size_t block;         /* the table's count of blocks, for those counts */
    uint64_t index, left; /* the block's counters before this one, and from this one on */
} CounterPlace;

CounterPlace table_place(const BlockTable *table, uint64_t counter);
uint64_t table_counter(const BlockTable *table, CounterPlace place);

/* A hash of the item count and of each block's name, shape, quanta and exact sums, wherever they lie. */
void table_digest(const BlockTable *table, const Sums *sums, uint32_t threads, char digest[DIGEST_SIZE]);
/* Its steps. Between the first and digest_finish, each counter that is not zero is added once. */
CounterSum table_hash_start(const BlockTable *table);
void table_hash_add(const BlockTable *table, CounterSum *hash, Range counters, const StoredSum *values);

#endif
