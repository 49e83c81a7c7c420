#include "run/merge.h"

#include "base/memory.h"
#include "result/aim.h"
#include "run/ranges.h"
#include "scene/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A merge in progress. `total` is empty until the first input is in it. */
typedef struct {
    Result *total;
    const char *first_path;
    FileRanges ranges;
    Warner warner;
} Merge;

/* A volume and a sweep's points are read only until the total has them. */
static bool needs_inputs(const Merge *merge) {
    return !merge->first_path || result_lacks_inputs(merge->total);
}

static bool load_file(const Merge *merge, ResultFile *file, Result *result, TurbidError *error) {
    if (needs_inputs(merge)) {
        /* There must be room for the total and for one more. */
        TRY(memory_check(memory_room(""), 2 * result_nonzero_counters(file) * sizeof(StoredSum), 1, error));
        TRY(result_read_inputs(file, result, error));
    }
    return result_read_sums(file, result, error);
}

static bool read_file(const Merge *merge, const char *path, Result *result, TurbidError *error) {
    ResultFile *file = result_open_any(path, result, error);
    const bool ok = file && load_file(merge, file, result, error);
    result_close(file);
    if (ok && result->scene.records)
        warn_with(merge->warner, "the records of %s stay there; a merged result has none", path);
    return ok;
}

/* Inputs that a shard left out can often be rebuilt from its text, but that is slow. */
typedef enum { INPUTS_STORED, INPUTS_REBUILT } InputSource;

static bool take_inputs_of_shard(const char *path, InputSource source, Result *result) {
    Result shard;
    TurbidError ignored;
    ResultFile *file = shard_open(path, &shard, &ignored);
    const bool is_added = file && (source == INPUTS_REBUILT || !result_lacks_inputs(&shard)) &&
                          problem_is_same(result_problem(result), result_problem(&shard)) &&
                          result_read_inputs(file, &shard, &ignored);
    if (is_added) result_take_inputs(result, &shard);
    result_close(file);
    result_free(&shard);
    return is_added;
}

static bool read_folder(const Merge *merge, const char *folder, Result *result, TurbidError *error) {
    TRY(gather_summary(folder, merge->warner, result, error));
    if (!needs_inputs(merge)) return true;
    Listing listing;
    TRY(folder_list(folder, &listing, error));
    bool is_added = false;
    for (InputSource source = INPUTS_STORED; source <= INPUTS_REBUILT; source++)
        for (size_t i = 0; i < listing.count && !is_added; i++)
            is_added = take_inputs_of_shard(shard_path(folder, listing.names[i]).text, source, result);
    free(listing.names);
    return is_added || refuse(error, "cannot read the %s of the checkpoint %s",
                              problem_words(result_problem(result)).input, folder);
}

static bool read_input(const Merge *merge, const char *path, Result *result, TurbidError *error) {
    return folder_exists(path) ? read_folder(merge, path, result, error)
                               : read_file(merge, path, result, error);
}

static bool check_addable(const Merge *merge, const Result *next, const char *path, TurbidError *error) {
    const uint64_t ours = merge->total->summary.physics_version, theirs = next->summary.physics_version;
    if (ours != theirs)
        return refuse(
            error,
            "%s has physics version %" PRIu64 " and %s has %" PRIu64
            ", so their photons cannot be added; merge each version's apart, or run the older again",
            merge->first_path, ours, path, theirs);
    const Problem problem = result_problem(merge->total);
    TRY(aim_check(problem, result_problem(next), path, error));
    if (!problem_is_same(problem, result_problem(next)))
        return refuse(error, "%s holds a run of another %s than %s", path, problem_words(problem).input,
                      merge->first_path);
    if (problem.kind == PROBLEM_TRANSPORT && !scenes_have_same_heat(problem.scene, &next->scene))
        return refuse(error,
                      "%s and %s differ in their keys for heat or pressure; repeat the run of one with "
                      "those of the other, which takes no new photons",
                      merge->first_path, path);
    return problem_has_same_quanta(problem, result_problem(next)) ||
           refuse(error, "%s counts in other quanta than %s, so their sums cannot be added", path,
                  merge->first_path);
}

static void add_summary(Summary *total, const Summary *next) {
    total->photons_resumed += next->photons_resumed;
    total->ranks_lost += next->ranks_lost;
    total->seconds += next->seconds;
    total->seconds_transport += next->seconds_transport;
    total->seconds_waiting += next->seconds_waiting;
    total->seconds_checkpoint += next->seconds_checkpoint;
    total->seconds_reduce += next->seconds_reduce;
}

static bool add_input(Merge *merge, const char *path, Result *next, TurbidError *error) {
    Result *total = merge->total;
    TRY(read_input(merge, path, next, error));
    TRY(check_addable(merge, next, path, error));
    TRY(file_ranges_add(&merge->ranges, next, path, error));
    sums_add(&total->sums, &next->sums);
    total->sums.items += next->sums.items;
    total->sums.batches += next->sums.batches;
    add_summary(&total->summary, &next->summary);
    if (result_lacks_inputs(total)) result_take_inputs(total, next);
    return true;
}

static void summarise_total(Result *total) {
    Summary *summary = &total->summary;
    summary->photons = total->sums.items;
    summary->photons_per_second = (double)(summary->photons - summary->photons_resumed) / summary->seconds;
    snprintf(summary->version, sizeof summary->version, TURBID_VERSION);
    summary_drop_target(summary);
    result_finish_merge(total);
    result_set_digest(total);
}

static bool merge_all(Merge *merge, char *const *paths, size_t count, TurbidError *error) {
    TRY(read_input(merge, paths[0], merge->total, error));
    TRY(file_ranges_add(&merge->ranges, merge->total, paths[0], error));
    merge->first_path = paths[0];
    for (size_t i = 1; i < count; i++) {
        Result next = {0};
        const bool is_added = add_input(merge, paths[i], &next, error);
        result_free(&next);
        if (!is_added) return false;
    }
    TRY(file_ranges_join(&merge->ranges, merge->total, error));
    summarise_total(merge->total);
    return true;
}

bool results_merge(char *const *paths, size_t count, Warner warner, Result *merged, TurbidError *error) {
    *merged = (Result){0};
    Merge merge = {.total = merged, .warner = warner};
    const bool ok = merge_all(&merge, paths, count, error);
    free(merge.ranges.list);
    return ok;
}
