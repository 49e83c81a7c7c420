/* Ranges of item numbers, and sets of such ranges. */
#ifndef TURBID_BASE_RANGE_H
#define TURBID_BASE_RANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The item numbers first, first + 1, ..., end - 1. */
typedef struct {
    uint64_t first, end;
} Range;

static inline uint64_t range_size(Range range) { return range.end - range.first; }

/* Ascending ranges that neither touch nor overlap. Zeroed, it is the empty set. */
typedef struct {
    Range *ranges;
    size_t count, capacity;
} RangeSet;

/* Both return false, leaving the set as it was, when memory runs out. */
bool range_set_add(RangeSet *set, Range range);
bool range_set_remove(RangeSet *set, Range range);

uint64_t range_set_size(const RangeSet *set);
/* How many items of `range` the set holds. */
uint64_t range_set_overlap(const RangeSet *set, Range range);
bool range_sets_intersect(const RangeSet *a, const RangeSet *b);
void range_set_free(RangeSet *set);

#endif
