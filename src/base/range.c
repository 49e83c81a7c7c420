#include "base/range.h"

#include <stdlib.h>
#include <string.h>

/* The index of the first range that ends at or after `item`. */
static size_t first_reaching(const RangeSet *set, uint64_t item) {
    size_t low = 0, high = set->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (set->ranges[middle].end < item)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t first_beyond(const RangeSet *set, size_t from, uint64_t item) {
    while (from < set->count && set->ranges[from].first <= item) from++;
    return from;
}

/* Puts `count` ranges in place of those from index `from` up to `to`. */
static bool splice(RangeSet *set, size_t from, size_t to, const Range *ranges, size_t count) {
    const size_t total = set->count - (to - from) + count;
    if (total > set->capacity) {
        Range *grown = reallocarray(set->ranges, 2 * total, sizeof *grown);
        if (!grown) return false;
        set->ranges = grown;
        set->capacity = 2 * total;
    }
    memmove(set->ranges + from + count, set->ranges + to, (set->count - to) * sizeof *ranges);
    memcpy(set->ranges + from, ranges, count * sizeof *ranges);
    set->count = total;
    return true;
}

bool range_set_add(RangeSet *set, Range range) {
    if (range.first == range.end) return true;
    const size_t from = first_reaching(set, range.first), to = first_beyond(set, from, range.end);
    if (from < to && set->ranges[from].first < range.first) range.first = set->ranges[from].first;
    if (from < to && set->ranges[to - 1].end > range.end) range.end = set->ranges[to - 1].end;
    return splice(set, from, to, &range, 1);
}

bool range_set_remove(RangeSet *set, Range range) {
    const size_t from = first_reaching(set, range.first), to = first_beyond(set, from, range.end);
    if (from == to || range.first == range.end) return true;
    Range kept[2] = {{0}};
    size_t count = 0;
    if (set->ranges[from].first < range.first) kept[count++] = (Range){set->ranges[from].first, range.first};
    if (set->ranges[to - 1].end > range.end) kept[count++] = (Range){range.end, set->ranges[to - 1].end};
    return splice(set, from, to, kept, count);
}

uint64_t range_set_size(const RangeSet *set) { return range_set_overlap(set, (Range){0, UINT64_MAX}); }

uint64_t range_set_overlap(const RangeSet *set, Range range) {
    uint64_t overlap = 0;
    for (size_t i = first_reaching(set, range.first); i < set->count && set->ranges[i].first < range.end;
         i++) {
        const Range held = set->ranges[i];
        overlap += (held.end < range.end ? held.end : range.end) -
                   (held.first > range.first ? held.first : range.first);
    }
    return overlap;
}

bool range_sets_intersect(const RangeSet *a, const RangeSet *b) {
    for (size_t i = 0; i < b->count; i++)
        if (range_set_overlap(a, b->ranges[i])) return true;
    return false;
}

void range_set_free(RangeSet *set) {
    free(set->ranges);
    *set = (RangeSet){0};
}
