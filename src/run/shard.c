#include "run/shard.h"

#include "backend/backend.h"
#include "base/clock.h"
#include "base/output_file.h"
#include "result/watch.h"
#include "run/coverage.h"
#include "run/folder.h"
#include "run/identity.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static RunMetadata metadata_for(Range items) {
    return (RunMetadata){.photons = items,
                         .summary = {.status = STATUS_UNFINISHED,
                                     .photons_requested = range_size(items),
                                     .version = TURBID_VERSION,
                                     .physics_version = PHYSICS_VERSION},
                         .start = clock_seconds()};
}

RunMetadata metadata_of(const Scene *scene, uint64_t first_photon) {
    RunMetadata metadata = metadata_for((Range){first_photon, first_photon + parts_of(scene).items});
    metadata.scene = scene;
    metadata.summary.seed = scene->seed;
    return metadata;
}

RunMetadata metadata_of_gratings(const GratingSweep *gratings) {
    RunMetadata metadata = metadata_for((Range){0, gratings->points});
    metadata.gratings = gratings;
    return metadata;
}

RunMetadata metadata_of_head(const Result *head, uint64_t first_photon) {
    return is_grating(head) ? metadata_of_gratings(&head->gratings) : metadata_of(&head->scene, first_photon);
}

static Result borrow_result(const RunMetadata *metadata, const Summary *summary, const Sums *sums) {
    Result result = {.summary = *summary, .sums = *sums};
    if (metadata->scene)
        result.scene = *metadata->scene;
    else
        result.gratings = *metadata->gratings;
    return result;
}

Summary metadata_summary(const RunMetadata *metadata, const Sums *sums) {
    Summary summary = metadata->summary;
    summary.photons = sums->items;
    summary.seconds = clock_seconds() - metadata->start;
    summary.photons_per_second = (double)(sums->items - summary.photons_resumed) / summary.seconds;
    Result result = borrow_result(metadata, &summary, sums);
    result_set_digest(&result);
    summary = result.summary;
    if (!metadata->scene) return summary;
    summary.balance_count = balance_estimate(metadata->scene, sums, summary.balance);
    watch_assess(metadata->scene, sums, &summary);
    return summary;
}

/* A large volume or sweep is written only into the shard that takes the place of all. */
static void choose_inputs(Result *shard, const char *path) {
    enum { FEW_VOXELS = 1 << 20, FEW_POINTS = 100 };
    const Path sole = shard_path("", (ShardName){.rank = ALL_RANKS});
    const char *ending = strrchr(path, '-');
    const bool is_sole = ending && strcmp(ending, strrchr(sole.text, '-')) == 0;
    const Scene *scene = &shard->scene;
    const Volume *volume = scene->geometry.volume;
    shard->lacks_volume =
        scene->geometry.type == GEOMETRY_VOXELS && !(volume && (is_sole || volume->voxels <= FEW_VOXELS));
    shard->lacks_points =
        scene->sweep && !(scene->sweep->points && (is_sole || scene_points(scene) <= FEW_POINTS));
}

bool shard_save(const RunMetadata *metadata, const Summary *summary, const Accumulator *accumulator,
                const char *path, TurbidError *error) {
    const RangeSet *items = &accumulator->items;
    Result shard = borrow_result(metadata, summary, &accumulator->sums);
    choose_inputs(&shard, path);
    /* A shard of no photons has one empty range. */
    shard.range_count = items->count ? items->count : 1;
    shard.ranges = calloc(shard.range_count, sizeof(SeedRange));
    if (!shard.ranges) return fail(error, "out of memory");
    for (size_t i = 0; i < shard.range_count; i++)
        shard.ranges[i] = (SeedRange){summary->seed, .photons = items->count ? items->ranges[i] : (Range){0}};
    /* By this name a stale temporary file is told from that of some other run's output. */
    OutputFile file;
    snprintf(file.target, sizeof file.target, "%s", path);
    snprintf(file.temporary, sizeof file.temporary, "%s" UNFINISHED_SUFFIX, path);
    const bool written = shard_write(&shard, metadata->photons.first, file.temporary, path, error);
    free(shard.ranges);
    if (!written) output_file_discard(&file);
    return written && output_file_finish(&file, OUTPUT_REPLACE, error);
}

/* Of each part. */
static uint64_t part_items(const RunMetadata *metadata) {
    return metadata->scene && metadata->scene->sweep ? metadata->scene->photons
                                                     : range_size(metadata->photons);
}

static bool has_same_subject(const RunMetadata *metadata, const char *path, const Result *head,
                             TurbidError *error) {
    if (head->summary.physics_version != metadata->summary.physics_version)
        return refuse(error,
                      "%s has physics version %" PRIu64 ", and cannot be added to a run of version %" PRIu64
                      " ('turbid merge' makes a result of its folder)",
                      path, head->summary.physics_version, metadata->summary.physics_version);
    if (metadata->gratings)
        return (same_gratings(metadata->gratings, &head->gratings) &&
                !memcmp(&metadata->gratings->box, &head->gratings.box, sizeof(OrderBox))) ||
               refuse(error, "%s holds a run of another input", path);
    return (!is_grating(head) && same_scene(metadata->scene, &head->scene)) ||
           refuse(error, "%s holds a run of another scene", path);
}

static bool lies_within(const RunMetadata *metadata, const char *path, const Result *head,
                        TurbidError *error) {
    for (const SeedRange *range = head->ranges; range < head->ranges + head->range_count; range++) {
        if (range->seed != metadata->summary.seed)
            return refuse(error, "%s holds a run with seed %" PRIu64, path, range->seed);
        if (range_size(range->photons) && range->photons.first < metadata->photons.first)
            return refuse(error, "%s holds a run from photon number %" PRIu64, path, range->photons.first);
        if (range->photons.end > metadata->photons.first + part_items(metadata) ||
            (head->scene.sweep && head->scene.photons > part_items(metadata)))
            return refuse(error, "%s holds photons beyond the %" PRIu64 " asked for, of a run of %" PRIu64,
                          path, range_size(metadata->photons), head->summary.photons_requested);
    }
    return true;
}

/* Of a shard. */
static bool ranges_are_sound(const Result *head, uint64_t first_photon) {
    uint64_t count = 0, end = first_photon;
    for (size_t i = 0; i < head->range_count && head->sums.items; i++) {
        const Range range = head->ranges[i].photons;
        if (range.first < end || range.end <= range.first) return false;
        count += range_size(range);
        end = range.end;
    }
    return count == head->sums.items;
}

static Verdict miscounted(const char *path, TurbidError *error) {
    error_set(error, TURBID_BAD_INPUT, "%s is damaged: its photon ranges do not add up", path);
    return SHARD_DAMAGED;
}

/* The caller closes the file and frees the head, whatever the verdict. The head gets a result's ranges. */
static Verdict open_own(const RunMetadata *metadata, const char *path, ResultFile **file, Result *head,
                        TurbidError *error) {
    uint64_t first_photon = 0;
    *file = shard_open(path, head, &first_photon, error);
    if (!*file && access(path, R_OK) != 0) return errno == ENOENT ? SHARD_GONE : SHARD_FATAL;
    if (!*file) return has_other_format(path) ? SHARD_FATAL : SHARD_DAMAGED;
    const bool is_shard = result_is_shard(*file);
    if (is_shard && !ranges_are_sound(head, first_photon)) return miscounted(path, error);
    const bool belongs = has_same_subject(metadata, path, head, error) &&
                         (!is_shard || first_photon == metadata->photons.first ||
                          refuse(error, "%s holds a run from photon number %" PRIu64, path, first_photon)) &&
                         (!is_shard || coverage_split(head, first_photon) || fail(error, "out of memory")) &&
                         lies_within(metadata, path, head, error);
    return belongs ? SHARD_GOOD : SHARD_FATAL;
}

Verdict shard_inspect(const RunMetadata *metadata, const char *path, Summary *summary, TurbidError *error) {
    ResultFile *file = NULL;
    Result head;
    const Verdict verdict = open_own(metadata, path, &file, &head, error);
    *summary = head.summary;
    result_close(file);
    result_free(&head);
    return verdict;
}

static Verdict add(ResultFile *file, const Result *head, const RangeSet *items, Accumulator *accumulator,
                   TurbidError *error) {
    if (!head->sums.items) return SHARD_OVERLAPS;
    for (size_t i = 0; i < items->count; i++)
        if (range_set_overlap(&accumulator->items, items->ranges[i])) return SHARD_OVERLAPS;
    if (!result_stream_sums(file, head, NULL, error)) return SHARD_DAMAGED;
    if (result_stream_sums(file, head, &accumulator->sums, error) &&
        accumulator_enter(accumulator, items->ranges, items->count, head->sums.batches, error))
        return SHARD_GOOD;
    error->status = TURBID_FAILED;
    return SHARD_FATAL;
}

Verdict shard_take(RunMetadata *metadata, const char *path, Accumulator *accumulator, TurbidError *error) {
    ResultFile *file = NULL;
    Result head;
    Verdict verdict = open_own(metadata, path, &file, &head, error);
    RangeSet items = {0};
    if (verdict == SHARD_GOOD &&
        !((!metadata->scene || same_quanta(metadata->scene, &head.scene) ||
           refuse(error, "%s counts in other quanta than this run", path)) &&
          (coverage_items(&head, part_items(metadata), &items) || fail(error, "out of memory"))))
        verdict = SHARD_FATAL;
    if (verdict == SHARD_GOOD && range_set_size(&items) != head.sums.items) verdict = miscounted(path, error);
    if (verdict == SHARD_GOOD) verdict = add(file, &head, &items, accumulator, error);
    range_set_free(&items);
    result_close(file);
    result_free(&head);
    return verdict;
}
