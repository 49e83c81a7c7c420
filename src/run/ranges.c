#include "run/ranges.h"

#include <inttypes.h>
#include <stdlib.h>

static uint64_t part_count(const Result *result) { return problem_size(result_problem(result)).parts; }

static Range parts_in(const SeedRange *range, uint64_t parts) {
    return range->parts.end ? range->parts : (Range){0, parts};
}

bool ranges_split_into_parts(Result *shard, uint64_t first_photon, TurbidError *error) {
    const ProblemSize problem = problem_size(result_problem(shard));
    if (!problem.has_parts || !shard->sums.items) return true;
    const uint64_t each = problem.part_items;
    /* A range of items gives at most three: the end of one part, whole parts, and the start of another. */
    SeedRange *split = calloc(shard->range_count + 1, 3 * sizeof *split);
    if (!split) return fail(error, "out of memory");
    size_t count = 0;
    for (const SeedRange *range = shard->ranges; range < shard->ranges + shard->range_count; range++)
        for (uint64_t at = range->photons.first - first_photon, end = range->photons.end - first_photon;
             at < end;) {
            const uint64_t part = at / each, first = at % each, whole = first ? 0 : (end - at) / each;
            const uint64_t size = end - at < each - first ? end - at : each - first,
                           parts = whole ? whole : 1;
            split[count++] = (SeedRange){
                range->seed, {first_photon + first, first_photon + first + size}, {part, part + parts}};
            at += parts * size;
        }
    free(shard->ranges);
    shard->ranges = split;
    shard->range_count = count;
    return true;
}

bool ranges_from_items(Result *result, const RangeSet *items, uint64_t first_photon, TurbidError *error) {
    free(result->ranges);
    result->ranges = calloc(items->count + 1, sizeof *result->ranges);
    if (!result->ranges) return fail(error, "out of memory");
    const uint64_t seed = result->summary.seed;
    const ProblemSize problem = problem_size(result_problem(result));
    result->range_count = items->count;
    for (size_t i = 0; i < items->count; i++)
        result->ranges[i] = (SeedRange){seed, .photons = items->ranges[i]};
    if (!problem.has_parts || result->sums.items < problem.items)
        return ranges_split_into_parts(result, first_photon, error);
    result->ranges->photons.end = first_photon + problem.part_items; /* in all the parts */
    return true;
}

bool ranges_to_items(const Result *result, uint64_t part_items, RangeSet *items, TurbidError *error) {
    const uint64_t count = part_count(result);
    for (const SeedRange *range = result->ranges; range < result->ranges + result->range_count; range++) {
        const Range parts = parts_in(range, count), photons = range->photons;
        for (uint64_t part = parts.first; range_size(photons) && part < parts.end && part < count; part++)
            if (!range_set_add(items,
                               (Range){photons.first + part * part_items, photons.end + part * part_items}))
                return fail(error, "out of memory");
    }
    return true;
}

static bool make_room(FileRanges *ranges, uint64_t more, TurbidError *error) {
    FileRange *list = reallocarray(ranges->list, ranges->count + more + 1, sizeof *list);
    if (list) ranges->list = list;
    return list || fail(error, "out of memory");
}

bool file_ranges_add(FileRanges *ranges, const Result *result, const char *path, TurbidError *error) {
    if (!make_room(ranges, result->range_count, error)) return false;
    const uint64_t parts = part_count(result);
    for (const SeedRange *range = result->ranges; range < result->ranges + result->range_count; range++) {
        if (range->parts.end > parts || range->parts.first > range->parts.end)
            return refuse(error, "%s is damaged: its photon ranges do not add up", path);
        if (range_size(range->photons))
            ranges->list[ranges->count++] =
                (FileRange){{range->seed, range->photons, parts_in(range, parts)}, path};
    }
    return true;
}

/* Gives each range a single part, so that ranges can be compared, unless every range has all the parts. */
static bool separate_parts(FileRanges *ranges, uint64_t parts, TurbidError *error) {
    const size_t count = ranges->count;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += range_size(ranges->list[i].range.parts);
    if (total == count * parts) return true;
    if (!make_room(ranges, total - count, error)) return false;
    for (FileRange *held = ranges->list; held < ranges->list + count; held++)
        for (Range *own = &held->range.parts; range_size(*own) > 1; own->end--) {
            FileRange *last = &ranges->list[ranges->count++];
            *last = *held;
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
    const SeedRange *a = &((const FileRange *)one)->range, *b = &((const FileRange *)other)->range;
    return compare_words((uint64_t[]){a->parts.first, a->seed, a->photons.first},
                         (uint64_t[]){b->parts.first, b->seed, b->photons.first}, 3);
}

static int by_photons(const void *one, const void *other) {
    const SeedRange *a = one, *b = other;
    return compare_words((uint64_t[]){a->seed, a->photons.first, a->photons.end, a->parts.first},
                         (uint64_t[]){b->seed, b->photons.first, b->photons.end, b->parts.first}, 4);
}

/* Joins the ranges of neighbouring parts that have the same photons. */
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

static bool refuse_overlap(const FileRange *second, const Result *merged, TurbidError *error) {
    if (!problem_size(result_problem(merged)).is_random)
        return refuse(error, "%s and %s both hold a point", second[-1].path, second->path);
    return refuse(
        error,
        "%s and %s both hold photon %" PRIu64 " of seed %" PRIu64
        ", which would count twice; give each run its own " OPTION("seed") " or " OPTION("first-photon"),
        second[-1].path, second->path, second->range.photons.first, second->range.seed);
}

bool file_ranges_join(FileRanges *ranges, Result *merged, TurbidError *error) {
    if (!ranges->count) return refuse(error, "nothing to merge: no input holds a photon");
    if (!separate_parts(ranges, part_count(merged), error)) return false;
    SeedRange *joined = reallocarray(merged->ranges, ranges->count, sizeof *joined);
    if (!joined) return fail(error, "out of memory");
    merged->ranges = joined;
    qsort(ranges->list, ranges->count, sizeof *ranges->list, by_part);
    *joined = ranges->list[0].range;
    for (size_t i = 1; i < ranges->count; i++) {
        const SeedRange next = ranges->list[i].range;
        if (next.parts.first != joined->parts.first || next.seed != joined->seed ||
            next.photons.first > joined->photons.end)
            *++joined = next;
        else if (next.photons.first == joined->photons.end)
            joined->photons.end = next.photons.end;
        else
            return refuse_overlap(&ranges->list[i], merged, error);
    }
    merged->range_count = (size_t)(joined - merged->ranges) + 1;
    join_parts(merged, part_count(merged));
    return true;
}
