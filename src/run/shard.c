#include "run/shard.h"

#include "backend/backend.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/output_file.h"
#include "result/aim.h"
#include "run/folder.h"
#include "run/ranges.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

RunMetadata metadata_of_problem(Problem problem, uint64_t first_photon) {
    const ProblemSize size = problem_size(problem);
    return (RunMetadata){.problem = problem,
                         .photons = {first_photon, first_photon + size.items},
                         .summary = {.status = STATUS_UNFINISHED,
                                     .photons_requested = size.items,
                                     .seed = size.seed,
                                     .version = TURBID_VERSION,
                                     .physics_version = PHYSICS_VERSION},
                         .start = clock_seconds()};
}

Summary metadata_summary(const RunMetadata *metadata, const Sums *sums) {
    Summary summary = metadata->summary;
    summary.photons = sums->items;
    summary.seconds = clock_seconds() - metadata->start;
    summary.photons_per_second = (double)(sums->items - summary.photons_resumed) / summary.seconds;
    problem_summarise(metadata->problem, sums, &summary);
    return summary;
}

/* Whether the name is that of the one shard that takes the place of all ranks' shards. */
static bool is_consolidated(const char *path) {
    const Path example = shard_path("", (ShardName){.rank = ALL_RANKS});
    const char *ending = strrchr(path, '-');
    return ending && strcmp(ending, strrchr(example.text, '-')) == 0;
}

/* A shard lists the accumulator's ranges of items as they are. One of no items has one empty range. */
static bool list_items(Result *shard, const RangeSet *items, TurbidError *error) {
    shard->range_count = items->count ? items->count : 1;
    shard->ranges = calloc(shard->range_count, sizeof *shard->ranges);
    if (!shard->ranges) return fail(error, "out of memory");
    for (size_t i = 0; i < shard->range_count; i++) shard->ranges[i].seed = shard->summary.seed;
    for (size_t i = 0; i < items->count; i++) shard->ranges[i].photons = items->ranges[i];
    return true;
}

bool shard_save(const RunMetadata *metadata, const Summary *summary, const Accumulator *accumulator,
                const char *path, TurbidError *error) {
    Result shard = result_borrowing(metadata->problem, summary, &accumulator->sums);
    if (!is_consolidated(path)) result_omit_large_inputs(&shard);
    TRY(list_items(&shard, &accumulator->items, error));
    /* The temporary name is a fixed one, so that a later run can remove what a killed one left. */
    OutputFile file = {.mark = -1};
    snprintf(file.target, sizeof file.target, "%s", path);
    snprintf(file.temporary, sizeof file.temporary, "%s" UNFINISHED_SUFFIX, path);
    const bool written = shard_write(&shard, metadata->photons.first, file.temporary, path, error);
    free(shard.ranges);
    if (!written) output_file_discard(&file);
    return written && output_file_finish(&file, OUTPUT_REPLACE, error);
}

/* A file that is being read. */
typedef struct {
    const char *path;
    ResultFile *file;
    Result header;
} OpenShard;

static void close_shard(OpenShard *shard) {
    result_close(shard->file);
    result_free(&shard->header);
}

static uint64_t items_of_each_part(const RunMetadata *metadata) {
    return range_size(metadata->photons) / problem_size(metadata->problem).parts;
}

static bool check_problem(const RunMetadata *metadata, const OpenShard *shard, TurbidError *error) {
    const uint64_t stored = shard->header.summary.physics_version, own = metadata->summary.physics_version;
    if (stored != own)
        return refuse(error,
                      "%s has physics version %" PRIu64 ", and cannot be added to a run of version %" PRIu64
                      " ('turbid merge' makes a result of its folder)",
                      shard->path, stored, own);
    TRY(aim_check(metadata->problem, result_problem(&shard->header), shard->path, error));
    return problem_is_same(metadata->problem, result_problem(&shard->header)) ||
           refuse(error, "%s holds a run of another %s", shard->path, problem_words(metadata->problem).input);
}

/* Refuses a photon that the run does not ask for. */
static bool check_photons(const RunMetadata *metadata, const OpenShard *shard, TurbidError *error) {
    const Result *header = &shard->header;
    const ProblemSize stored = problem_size(result_problem(header));
    const uint64_t first = metadata->photons.first, each = items_of_each_part(metadata);
    for (const SeedRange *range = header->ranges; range < header->ranges + header->range_count; range++) {
        if (range->seed != metadata->summary.seed)
            return refuse(error, "%s holds a run with seed %" PRIu64, shard->path, range->seed);
        if (range_size(range->photons) && range->photons.first < first)
            return refuse(error, "%s holds a run from photon number %" PRIu64, shard->path,
                          range->photons.first);
        if (range->photons.end > first + each || (stored.has_parts && stored.part_items > each))
            return refuse(error, "%s holds photons beyond the %" PRIu64 " asked for, of a run of %" PRIu64,
                          shard->path, range_size(metadata->photons), header->summary.photons_requested);
    }
    return true;
}

/* Refuses a file of another run. It also converts a shard's ranges of items to ranges of photons, as a result
 * has them. */
static bool check_belongs(const RunMetadata *metadata, OpenShard *shard, TurbidError *error) {
    TRY(check_problem(metadata, shard, error));
    if (result_is_shard(shard->file)) {
        const uint64_t first_photon = result_first_photon(shard->file);
        if (first_photon != metadata->photons.first)
            return refuse(error, "%s holds a run from photon number %" PRIu64, shard->path, first_photon);
        TRY(ranges_split_into_parts(&shard->header, first_photon, error));
    }
    return check_photons(metadata, shard, error);
}

/* Whether a shard's ranges are in rising order, and hold as many items as its sums. */
static bool ranges_add_up(const Result *header, uint64_t first_photon) {
    uint64_t count = 0, end = first_photon;
    for (size_t i = 0; i < header->range_count && header->sums.items; i++) {
        const Range range = header->ranges[i].photons;
        if (range.first < end || range.end <= range.first) return false;
        count += range_size(range);
        end = range.end;
    }
    return count == header->sums.items;
}

static ShardStatus miscounted(const OpenShard *shard, TurbidError *error) {
    error_set(error, TURBID_BAD_INPUT, "%s is damaged: its photon ranges do not add up", shard->path);
    return SHARD_DAMAGED;
}

/* The caller closes it, whatever the status. */
static ShardStatus open_shard(const RunMetadata *metadata, const char *path, OpenShard *shard,
                              TurbidError *error) {
    shard->path = path;
    shard->file = shard_open(path, &shard->header, error);
    if (!shard->file && access(path, R_OK) != 0) return errno == ENOENT ? SHARD_GONE : SHARD_FATAL;
    if (!shard->file) return has_other_format(path) ? SHARD_FATAL : SHARD_DAMAGED;
    if (result_is_shard(shard->file) && !ranges_add_up(&shard->header, result_first_photon(shard->file)))
        return miscounted(shard, error);
    return check_belongs(metadata, shard, error) ? SHARD_GOOD : SHARD_FATAL;
}

ShardStatus shard_inspect(const RunMetadata *metadata, const char *path, Summary *summary,
                          TurbidError *error) {
    OpenShard shard;
    const ShardStatus status = open_shard(metadata, path, &shard, error);
    *summary = shard.header.summary;
    close_shard(&shard);
    return status;
}

/* Which of the run's items the shard holds. */
static bool find_items(const RunMetadata *metadata, const OpenShard *shard, RangeSet *items,
                       TurbidError *error) {
    if (!problem_has_same_quanta(metadata->problem, result_problem(&shard->header)))
        return refuse(error, "%s counts in other quanta than this run", shard->path);
    return ranges_to_items(&shard->header, items_of_each_part(metadata), items, error);
}

static ShardStatus open_with_items(const RunMetadata *metadata, const char *path, OpenShard *shard,
                                   RangeSet *items, TurbidError *error) {
    *items = (RangeSet){0};
    const ShardStatus status = open_shard(metadata, path, shard, error);
    if (status != SHARD_GOOD) return status;
    if (!find_items(metadata, shard, items, error)) return SHARD_FATAL;
    return range_set_size(items) == shard->header.sums.items ? SHARD_GOOD : miscounted(shard, error);
}

ShardStatus shard_list_items(const RunMetadata *metadata, const char *path, Summary *summary, RangeSet *items,
                             TurbidError *error) {
    OpenShard shard;
    const ShardStatus status = open_with_items(metadata, path, &shard, items, error);
    *summary = shard.header.summary;
    close_shard(&shard);
    return status;
}

uint64_t shard_items_hash(const RangeSet *items) {
    return items->ranges ? XXH64(items->ranges, items->count * sizeof *items->ranges, 0) | 1 : 1;
}

/* The sums are read twice, since adding cannot be undone: to check them against their digest, and to add
 * them. */
static ShardStatus add_sums(const OpenShard *shard, const RangeSet *items, Accumulator *accumulator,
                            TurbidError *error) {
    const Result *header = &shard->header;
    if (!header->sums.items) return SHARD_REDUNDANT;
    if (range_sets_intersect(&accumulator->items, items)) return SHARD_REDUNDANT;
    if (!result_stream_sums(shard->file, header, NULL, error)) return SHARD_DAMAGED;
    if (result_stream_sums(shard->file, header, &accumulator->sums, error) &&
        accumulator_note_items(accumulator, items->ranges, items->count, header->sums.batches, error))
        return SHARD_GOOD;
    error->status = TURBID_FAILED;
    return SHARD_FATAL;
}

ShardStatus shard_add_if(const RunMetadata *metadata, const char *path, uint64_t items_hash,
                         Accumulator *accumulator, TurbidError *error) {
    OpenShard shard;
    RangeSet items;
    ShardStatus status = open_with_items(metadata, path, &shard, &items, error);
    if (status == SHARD_GOOD && items_hash && items_hash != shard_items_hash(&items)) status = SHARD_GONE;
    if (status == SHARD_GOOD) status = add_sums(&shard, &items, accumulator, error);
    range_set_free(&items);
    close_shard(&shard);
    return status;
}

ShardStatus shard_add(const RunMetadata *metadata, const char *path, Accumulator *accumulator,
                      TurbidError *error) {
    return shard_add_if(metadata, path, 0, accumulator, error);
}
