#include "sums/record_set.h"

#include <stdlib.h>
#include <string.h>

RecordSet record_set_of(uint32_t width, uint64_t limit) {
    return (RecordSet){.width = width, .limit = limit, .cutoff = limit ? UINT64_MAX : 0};
}

void record_set_free(RecordSet *set) {
    range_set_free(&set->items);
    free(set->numbers);
    free(set->words);
    *set = (RecordSet){
        .width = set->width, .limit = set->limit, .cutoff = set->cutoff, .first_part = set->first_part};
}

static bool reserve(RecordSet *set, uint64_t count) {
    if (count <= set->capacity) return true;
    uint64_t *numbers = reallocarray(set->numbers, count, sizeof *numbers);
    if (!numbers) return false;
    set->numbers = numbers;
    uint32_t *words = reallocarray(set->words, count, set->width * sizeof *words);
    if (!words) return false;
    set->words = words;
    set->capacity = count;
    return true;
}

bool record_set_allocate(RecordSet *set, uint64_t ranges, uint64_t count) {
    Range *items = calloc(ranges + 1, sizeof *items);
    if (!items) return false;
    set->items = (RangeSet){items, ranges, ranges + 1};
    if (!reserve(set, count + 1)) return false;
    set->count = count;
    return true;
}

/* Trimming takes a time in proportion to the limit, so it waits for a surplus in proportion to the limit. */
static uint64_t trimming_count(const RecordSet *set) { return set->limit + set->limit / 2; }

/* Doubles, but passes the count at which the set is trimmed only if it must. */
static uint64_t next_capacity(const RecordSet *set) {
    const uint64_t doubled = 2 * set->capacity + 1;
    return set->capacity < trimming_count(set) && doubled > trimming_count(set) ? trimming_count(set)
                                                                                : doubled;
}

bool record_set_add(RecordSet *set, uint64_t item, const uint32_t *words) {
    if (item >= set->cutoff) return true;
    if (set->count == set->capacity && !reserve(set, next_capacity(set))) return false;
    set->numbers[set->count] = item;
    memcpy(set->words + set->count * set->width, words, set->width * sizeof *words);
    set->count++;
    if (range_size(set->first_part)) return true;
    if (set->count >= (set->cutoff == UINT64_MAX ? set->limit : trimming_count(set))) record_set_trim(set);
    return true;
}

bool record_set_cover(RecordSet *set, Range items) {
    if (items.end > set->cutoff) items.end = set->cutoff;
    return items.first >= items.end || range_set_add(&set->items, items);
}

bool record_set_merge(RecordSet *into, const RecordSet *from) {
    const Range *const ranges = from->items.ranges;
    const bool overlaps = range_sets_intersect(&into->items, &from->items);
    for (uint64_t i = 0; i < from->count; i++) {
        const uint64_t item = from->numbers[i];
        if (overlaps && range_set_overlap(&into->items, (Range){item, item + 1})) continue;
        if (!record_set_add(into, item, from->words + i * from->width)) return false;
    }
    for (size_t i = 0; i < from->items.count; i++)
        if (!record_set_cover(into, ranges[i])) return false;
    if (range_size(into->first_part)) record_set_trim(into);
    return true;
}

static void move_record(RecordSet *set, uint64_t from, uint64_t to) {
    set->numbers[to] = set->numbers[from];
    memmove(set->words + to * set->width, set->words + from * set->width, set->width * sizeof *set->words);
}

void record_set_cut(RecordSet *set, uint64_t cutoff) {
    if (cutoff >= set->cutoff) return;
    set->cutoff = cutoff;
    range_set_remove(&set->items, (Range){cutoff, UINT64_MAX}); /* splits no range, so it needs no memory */
    uint64_t kept = 0;
    for (uint64_t i = 0; i < set->count; i++)
        if (set->numbers[i] < cutoff) move_record(set, i, kept++);
    set->count = kept;
}

static uint64_t count_up_to(const RecordSet *set, uint64_t item) {
    uint64_t count = 0;
    for (uint64_t i = 0; i < set->count; i++) count += set->numbers[i] <= item;
    return count;
}

static int compare_items(const void *one, const void *other) {
    const uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

/* Without memory it leaves the set larger than it need be. */
static void trim_parts(RecordSet *set) {
    if (set->count <= set->limit + set->trimmed_count + set->trimmed_count / 2) return;
    uint64_t *sorted = calloc(set->count, sizeof *sorted);
    if (!sorted) return;
    qsort(memcpy(sorted, set->numbers, set->count * sizeof *sorted), set->count, sizeof *sorted,
          compare_items);
    const uint64_t each = range_size(set->first_part);
    for (uint64_t first = 0, next = 0; first < set->count; first = next) {
        const uint64_t end = sorted[first] - (sorted[first] - set->first_part.first) % each + each;
        while (next < set->count && sorted[next] < end) next++;
        if (next - first >= set->limit)
            range_set_remove(&set->items, (Range){sorted[first + set->limit - 1] + 1, end});
    }
    free(sorted);
    uint64_t kept = 0;
    for (uint64_t i = 0; i < set->count; i++)
        if (range_set_overlap(&set->items, (Range){set->numbers[i], set->numbers[i] + 1}))
            move_record(set, i, kept++);
    set->count = set->trimmed_count = kept;
}

/* Finds the lowest item with `limit` records up to it. Bisection needs neither sorting nor memory. */
void record_set_trim(RecordSet *set) {
    if (range_size(set->first_part)) trim_parts(set);
    if (range_size(set->first_part) || !set->count || set->count < set->limit) return;
    uint64_t low = UINT64_MAX, high = 0;
    for (uint64_t i = 0; i < set->count; i++) {
        if (set->numbers[i] < low) low = set->numbers[i];
        if (set->numbers[i] > high) high = set->numbers[i];
    }
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (count_up_to(set, middle) >= set->limit)
            high = middle;
        else
            low = middle + 1;
    }
    record_set_cut(set, low + 1);
}
