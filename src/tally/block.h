/* A named array among the counters. Files hold their exact sums as such blocks, so that a reader need not
 * work out where a counter lies or what a count is worth. */
#ifndef TURBID_TALLY_BLOCK_H
#define TURBID_TALLY_BLOCK_H

#include "scene/scene.h"

/* Files have room for these, so they must not change. */
enum { BLOCK_NAME_SIZE = NAME_SIZE + 64, MAX_BLOCK_RANK = 12 };

/* In place of a quantum: the low word of each counter holds the bits of a double. */
#define QUANTUM_OF_BITS (-1.0)

typedef struct {
    char name[BLOCK_NAME_SIZE];
    uint32_t rank; /* at least 1 */
    uint64_t shape[MAX_BLOCK_RANK];
    uint64_t first; /* its counters follow this one, in C order */
    double quantum; /* what one count is worth */
} Block;

static inline uint64_t block_size(const Block *block) {
    uint64_t size = 1;
    for (uint32_t axis = 0; axis < block->rank; axis++) size *= block->shape[axis];
    return size;
}

#endif
