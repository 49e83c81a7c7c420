#include "run/merge.h"

#include "base/memory.h"
#include "run/coverage.h"
#include "run/identity.h"
#include "tally/parts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A volume that is not to be had is no failure. */
static bool read_inputs(ResultFile *file, Result *result, TurbidError *error) {
    if (!result_read_point_scenes(file, result, error)) return false;
    if (!result_read_volume(file, &result->scene, error)) return result->lacks_volume;
    result->lacks_volume = false;
    return true;
}

/* There must be room for the total and for one more. */
static bool read_result(const char *path, bool with_inputs, Result *result, TurbidError *error) {
    ResultFile *file = result_open_any(path, result, error);
    const bool ok =
        file &&
        (!with_inputs ||
         (memory_check(memory_room(""), 2 * result_nonzero_counters(file) * sizeof(StoredSum), 1, error) &&
          read_inputs(file, result, error))) &&
        result_read_sums(file, result, error);
    result_close(file);
    return ok;
}

static bool is_whole(const Result *result) { return !result->lacks_points && !result->lacks_volume; }

/* Gives `result` the scene of `other` if that has the points that it lacks, and the volume likewise. */
static void take_inputs(Result *result, Result *other) {
    const Sweep *own = result->scene.sweep;
    Volume *volume =
        result->scene.geometry.volume ? result->scene.geometry.volume : other->scene.geometry.volume;
    if (own && other->scene.sweep->points &&
        (!own->points || (result->lacks_points && !other->lacks_points))) {
        const Scene replaced = result->scene;
        result->scene = other->scene;
        result->lacks_points = other->lacks_points;
        other->scene = replaced;
    }
    Geometry *geometry = &result->scene.geometry;
    if (!geometry->volume) geometry->volume = volume_share(volume);
    result->lacks_volume = geometry->type == GEOMETRY_VOXELS && !geometry->volume;
}

/* From a shard that holds the volume and the points, or with `rebuilds` from any. */
static bool take_inputs_of_shard(const char *path, bool rebuilds, Result *result) {
    Result shard;
    TurbidError ignored;
    ResultFile *file = shard_open(path, &shard, &(uint64_t){0}, &ignored);
    const bool is_taken = file && (rebuilds || is_whole(&shard)) &&
                          same_scene(&result->scene, &shard.scene) && read_inputs(file, &shard, &ignored);
    if (is_taken) take_inputs(result, &shard);
    result_close(file);
    result_free(&shard);
    return is_taken;
}

static bool read_folder(const char *folder, bool with_inputs, Warn warn, Result *result, TurbidError *error) {
    if (!gather_summary(folder, warn, result, error)) return false;
    if (!with_inputs || is_grating(result)) return true;
    Listing listing;
    if (!folder_list(folder, &listing, error)) return false;
    bool is_taken = false;
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < listing.count && !is_taken; i++)
            is_taken = take_inputs_of_shard(shard_path(folder, listing.names[i]).text, pass, result);
    free(listing.names);
    return is_taken || refuse(error, "cannot read the scene of the checkpoint %s", folder);
}

static bool read_one(const char *path, bool with_inputs, Warn warn, Result *result, TurbidError *error) {
    if (folder_exists(path)) return read_folder(path, with_inputs, warn, result, error);
    if (!read_result(path, with_inputs, result, error)) return false;
    if (!result->scene.records) return true;
    TurbidError note;
    error_set(&note, TURBID_OK, "the records of %s stay there; a merged result has none", path);
    warn(note.message);
    return true;
}

static bool can_be_added(const Result *merged, const char *first_path, const Result *next, const char *path,
                         TurbidError *error) {
    const uint64_t ours = merged->summary.physics_version, theirs = next->summary.physics_version;
    if (ours != theirs)
        return refuse(
            error,
            "%s has physics version %" PRIu64 " and %s has %" PRIu64
            ", so their photons cannot be added; merge each version's apart, or run the older again",
            first_path, ours, path, theirs);
    if (is_grating(merged))
        return same_gratings(&merged->gratings, &next->gratings) ||
               refuse(error, "%s holds a run of another input than %s", path, first_path);
    if (is_grating(next) || !same_scene(&merged->scene, &next->scene))
        return refuse(error, "%s holds a run of another scene than %s", path, first_path);
    return same_quanta(&merged->scene, &next->scene) ||
           refuse(error, "%s counts in other quanta than %s, so their sums cannot be added", path,
                  first_path);
}

static void add_summary(Summary *total, const Summary *shard) {
    total->photons_resumed += shard->photons_resumed;
    total->ranks_lost += shard->ranks_lost;
    total->seconds += shard->seconds;
    total->seconds_transport += shard->seconds_transport;
    total->seconds_waiting += shard->seconds_waiting;
    total->seconds_checkpoint += shard->seconds_checkpoint;
    total->seconds_reduce += shard->seconds_reduce;
}

static void add_result(Result *merged, Result *next) {
    sums_add(&merged->sums, &next->sums);
    merged->sums.items += next->sums.items;
    merged->sums.batches += next->sums.batches;
    add_summary(&merged->summary, &next->summary);
    if (!is_whole(merged)) take_inputs(merged, next);
}

/* Where a sweep's points differ in their photons, the scene asks for as many as before, or for the most. */
static uint64_t photons_of_each(const Result *merged, const Parts *parts) {
    if (!merged->scene.sweep) return merged->sums.items;
    uint64_t most = 0;
    for (uint64_t part = 0; part < parts->count; part++) {
        const uint64_t photons = sums_part(&merged->sums, part, parts->part_counters).items;
        if (photons > most) most = photons;
    }
    const bool is_even = most * parts->count == merged->sums.items;
    return is_even || most > merged->scene.photons ? most : merged->scene.photons;
}

static void update_scene(Result *merged) {
    Scene *scene = &merged->scene;
    const Parts parts = parts_of(scene);
    scene->photons = photons_of_each(merged, &parts);
    for (uint64_t i = 0; scene->sweep && i < scene_points(scene); i++)
        scene->sweep->points[i].photons = scene->photons;
    scene->records = 0;
    scene->seed = merged->summary.seed = merged->ranges[0].seed;
    merged->summary.photons_requested = parts.count * scene->photons;
    merged->summary.balance_count = balance_estimate(scene, &merged->sums, merged->summary.balance);
}

static void summarise_total(Result *merged) {
    Summary *summary = &merged->summary;
    summary->photons = merged->sums.items;
    if (!is_grating(merged)) update_scene(merged);
    summary_drop_target(summary);
    summary->photons_per_second = (double)(summary->photons - summary->photons_resumed) / summary->seconds;
    const bool lacks_solutions = is_grating(merged) && summary->photons < merged->gratings.points;
    snprintf(summary->status, sizeof summary->status, lacks_solutions ? STATUS_UNFINISHED : STATUS_DONE);
    snprintf(summary->version, sizeof summary->version, TURBID_VERSION);
    result_set_digest(merged);
}

bool results_merge(char *const *paths, size_t count, Warn warn, Result *merged, TurbidError *error) {
    *merged = (Result){0};
    Holdings holdings = {0};
    bool ok =
        read_one(paths[0], true, warn, merged, error) && holdings_add(&holdings, merged, paths[0], error);
    for (size_t i = 1; ok && i < count; i++) {
        Result next = {0};
        ok = read_one(paths[i], !is_whole(merged), warn, &next, error) &&
             can_be_added(merged, paths[0], &next, paths[i], error) &&
             holdings_add(&holdings, &next, paths[i], error);
        if (ok) add_result(merged, &next);
        result_free(&next);
    }
    ok = ok && holdings_join(&holdings, merged, error);
    if (ok) summarise_total(merged);
    free(holdings.list);
    return ok;
}
