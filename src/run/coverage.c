#include "run/coverage.h"

#include "tally/parts.h"

#include <inttypes.h>
#include <stdlib.h>

static uint64_t part_count(const Result *result) {
    return result->scene.sweep ? parts_of(&result->scene).count : 1;
}

static Range parts_in(const SeedRange *range, uint64_t parts) {
    return range->parts.end ? range->parts : (Range){0, parts};
}

bool coverage_split(Result *shard, uint64_t origin) {
    if (!shard->scene.sweep || !shard->sums.items) return true;
    const uint64_t each = shard->scene.photons;
    /* The end of one part, whole parts, and the start of another. */
    SeedRange *split = calloc(shard->range_count, 3 * sizeof *split);
    if (!split) return false;
    size_t count = 0;
    for (const SeedRange *range = shard->ranges; range < shard->ranges + shard->range_count; range++)
        for (uint64_t at = range->photons.first - origin, end = range->photons.end - origin; at < end;) {
            const uint64_t part = at / each, first = at % each, whole = first ? 0 : (end - at) / each;
            const uint64_t size = end - at < each - first ? end - at : each - first,
                           parts = whole ? whole : 1;
            split[count++] =
                (SeedRange){range->seed, {origin + first, origin + first + size}, {part, part + parts}};
            at += parts * size;
        }
    free(shard->ranges);
    shard->ranges = split;
    shard->range_count = count;
    return true;
}

bool coverage_items(const Result *result, uint64_t part_items, RangeSet *items) {
    const uint64_t count = part_count(result);
    for (const SeedRange *range = result->ranges; range < result->ranges + result->range_count; range++) {
        const Range parts = parts_in(range, count), photons = range->photons;
        for (uint64_t part = parts.first; range_size(photons) && part < parts.end && part < count; part++)
            if (!range_set_add(items,
                               (Range){photons.first + part * part_items, photons.end + part * part_items}))
                return false;
    }
    return true;
}

static bool make_room(Holdings *holdings, uint64_t more, TurbidError *error) {
    Holding *list = reallocarray(holdings->list, holdings->count + more + 1, sizeof *list);
    if (list) holdings->list = list;
    return list || fail(error, "out of memory");
}

bool holdings_add(Holdings *holdings, const Result *result, const char *path, TurbidError *error) {
    if (!make_room(holdings, result->range_count, error)) return false;
    const uint64_t parts = part_count(result);
    for (const SeedRange *range = result->ranges; range < result->ranges + result->range_count; range++) {
        if (range->parts.end > parts || range->parts.first > range->parts.end)
            return refuse(error, "%s is damaged: its photon ranges do not add up", path);
        if (range_size(range->photons))
            holdings->list[holdings->count++] =
                (Holding){{range->seed, range->photons, parts_in(range, parts)}, path};
    }
    return true;
}

/* Unless all are of all parts, each becomes one for each of its parts. */
static bool separate_parts(Holdings *holdings, uint64_t parts, TurbidError *error) {
    const size_t count = holdings->count;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += range_size(holdings->list[i].range.parts);
    if (total == count * parts) return true;
    if (!make_room(holdings, total - count, error)) return false;
    for (Holding *holding = holdings->list; holding < holdings->list + count; holding++)
        for (Range *own = &holding->range.parts; range_size(*own) > 1; own->end--) {
            Holding *last = &holdings->list[holdings->count++];
            *last = *holding;
            last->range.parts.first = own->end - 1;
        }
    return true;
}

static int compare_words(const uint64_t *one, const uint64_t *other, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (one[i] != other[i]) return one[i] < other[i] ? -1 : 1;
    return 0;
}

static int by_part(const void *one, const void *other) {
    const SeedRange *a = &((const Holding *)one)->range, *b = &((const Holding *)other)->range;
    return compare_words((uint64_t[]){a->parts.first, a->seed, a->photons.first},
                         (uint64_t[]){b->parts.first, b->seed, b->photons.first}, 3);
}

static int by_photons(const void *one, const void *other) {
    const SeedRange *a = one, *b = other;
    return compare_words((uint64_t[]){a->seed, a->photons.first, a->photons.end, a->parts.first},
                         (uint64_t[]){b->seed, b->photons.first, b->photons.end, b->parts.first}, 4);
}

static void join_parts(Result *merged, uint64_t parts) {
    qsort(merged->ranges, merged->range_count, sizeof *merged->ranges, by_photons);
    SeedRange *joined = merged->ranges;
    for (const SeedRange *next = joined + 1; next < merged->ranges + merged->range_count; next++)
        if (next->seed == joined->seed && next->photons.first == joined->photons.first &&
            next->photons.end == joined->photons.end && next->parts.first == joined->parts.end)
            joined->parts.end = next->parts.end;
        else
            *++joined = *next;
    merged->range_count = (size_t)(joined - merged->ranges) + 1;
    for (SeedRange *range = merged->ranges; range <= joined; range++)
        if (range_size(range->parts) == parts) range->parts = (Range){0};
}

static bool refuse_overlap(const Holding *second, bool is_grating, TurbidError *error) {
    if (is_grating) return refuse(error, "%s and %s both hold a point", second[-1].path, second->path);
    return refuse(error,
                  "%s and %s both hold photon %" PRIu64 " of seed %" PRIu64
                  ", which would count twice; give each run its own --seed or --first-photon",
                  second[-1].path, second->path, second->range.photons.first, second->range.seed);
}

bool holdings_join(Holdings *holdings, Result *merged, TurbidError *error) {
    if (!holdings->count) return refuse(error, "nothing to merge: no input holds a photon");
    if (!separate_parts(holdings, part_count(merged), error)) return false;
    SeedRange *joined = reallocarray(merged->ranges, holdings->count, sizeof *joined);
    if (!joined) return fail(error, "out of memory");
    merged->ranges = joined;
    qsort(holdings->list, holdings->count, sizeof *holdings->list, by_part);
    *joined = holdings->list[0].range;
    for (size_t i = 1; i < holdings->count; i++) {
        const SeedRange next = holdings->list[i].range;
        if (next.parts.first != joined->parts.first || next.seed != joined->seed ||
            next.photons.first > joined->photons.end)
            *++joined = next;
        else if (next.photons.first == joined->photons.end)
            joined->photons.end = next.photons.end;
        else
            return refuse_overlap(&holdings->list[i], is_grating(merged), error);
    }
    merged->range_count = (size_t)(joined - merged->ranges) + 1;
    join_parts(merged, part_count(merged));
    return true;
}
