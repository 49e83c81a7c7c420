#include "sums/nonzero.h"

#include <stdlib.h>
#include <string.h>

bool nonzero_create(NonzeroMap *nonzero, uint64_t counters) {
    *nonzero = (NonzeroMap){counters < MAPPED_FROM_COUNTERS ? NULL : calloc(blocks_for(counters), 1), 0};
    return nonzero->blocks || counters < MAPPED_FROM_COUNTERS;
}

void nonzero_set(NonzeroMap nonzero, Range counters, bool value) {
    const uint64_t first = (nonzero.offset + counters.first) / BLOCK_COUNTERS;
    if (nonzero.blocks && range_size(counters))
        memset(nonzero.blocks + first, value, blocks_for(nonzero.offset + counters.end) - first);
}

/* The first counter from `first` on whose block has that value, or `end`. */
static uint64_t find(NonzeroMap nonzero, uint64_t first, uint64_t end, bool value) {
    if (first >= end) return end;
    const uint64_t block = (nonzero.offset + first) / BLOCK_COUNTERS;
    const uint8_t *found = memchr(nonzero.blocks + block, value, blocks_for(nonzero.offset + end) - block);
    if (!found) return end;
    return found == nonzero.blocks + block
               ? first
               : (uint64_t)(found - nonzero.blocks) * BLOCK_COUNTERS - nonzero.offset;
}

Range nonzero_run(NonzeroMap nonzero, uint64_t first, uint64_t end) {
    if (!nonzero.blocks) return (Range){first < end ? first : end, end};
    first = find(nonzero, first, end, true);
    return (Range){first, find(nonzero, first, end, false)};
}
