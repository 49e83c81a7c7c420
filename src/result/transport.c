/* The transport of photons, as a kind of result. Its items are photons. */
#include "result/aim.h"
#include "result/problem_type.h"
#include "result/transport_file.h"
#include "result/watch.h"
#include "scene/copy.h"
#include "scene/text.h"
#include "tally/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Problem held_by(const Result *result) { return transport_problem(&result->scene); }

static void lend(Problem problem, Result *result) {
    const Scene *scene = problem.scene;
    result->scene = *scene;
    result->lacks_volume = geometry_lacks_bulk(&scene->geometry);
    result->lacks_points = scene->sweep && !sweep_has_points(scene->sweep);
}

static bool copy(Problem problem, Result *result, TurbidError *error) {
    return scene_copy(problem.scene, &result->scene, error);
}

static ProblemSize size(Problem problem) {
    const Scene *scene = problem.scene;
    const Parts parts = parts_of(scene);
    return (ProblemSize){.items = parts.items,
                         .counters = parts.counters,
                         .has_parts = scene->sweep != NULL,
                         .parts = parts.count,
                         .part_items = scene->photons,
                         .is_random = true,
                         .seed = scene->seed};
}

static bool is_same(Problem problem, Problem other) {
    if (!scenes_have_same_map(problem.scene, other.scene)) return false;
    char *text = scene_identity(problem.scene), *other_text = scene_identity(other.scene);
    const bool has_same_text = text && other_text && strcmp(text, other_text) == 0;
    free(other_text);
    free(text);
    if (!has_same_text || !problem.scene->sweep) return has_same_text;
    return strcmp(points_digest(problem.scene->sweep), points_digest(other.scene->sweep)) == 0;
}

static bool list_blocks(Problem problem, BlockTable *table) { return table_of_scene(problem.scene, table); }

static bool add_quanta(Problem problem, BlockTable *table) { return table_add_quanta(problem.scene, table); }

static void summarise(Problem problem, const Sums *sums, Summary *summary) {
    summary->balance_count = balance_estimate(problem.scene, sums, summary->balance);
    watch_assess(problem.scene, sums, summary);
}

static char *summary_json(const Result *result) {
    return summary_to_json(&result->summary, &result->scene, result_summary_sums(result));
}

static void omit_large_inputs(Result *shard) {
    enum { FEW_VOXELS = 1 << 20, FEW_POINTS = 100 };
    const Scene *scene = &shard->scene;
    /* Shards that are merged must give the volumes of the elements. Such a tally is larger than its mesh. */
    if (has_tally_on_elements(scene)) return;
    const Volume *volume = scene->geometry.volume;
    shard->lacks_volume |= volume && volume->voxels > FEW_VOXELS;
    shard->lacks_points |= scene_points(scene) > FEW_POINTS;
}

/* Gives `result` the scene of `other` if that has the points that it lacks, and the volume likewise. */
static void take_inputs(Result *result, Result *other) {
    const Sweep *own = result->scene.sweep;
    Volume *volume =
        result->scene.geometry.volume ? result->scene.geometry.volume : other->scene.geometry.volume;
    if (own && sweep_has_points(other->scene.sweep) &&
        (!sweep_has_points(own) || (result->lacks_points && !other->lacks_points))) {
        const Scene replaced = result->scene;
        result->scene = other->scene;
        result->lacks_points = other->lacks_points;
        other->scene = replaced;
    }
    Geometry *geometry = &result->scene.geometry;
    if (!geometry->volume) geometry->volume = volume_share(volume);
    result->lacks_volume = geometry_lacks_bulk(geometry);
}

/* The photon count that a merged scene states. If the points of a sweep hold different counts, it is the
 * greatest of them, but never less than the scene asked for before. */
static uint64_t photons_of_each(const Result *merged, const Parts *parts) {
    if (!merged->scene.sweep) return merged->sums.items;
    const uint64_t most = most_part_photons(&merged->scene, &merged->sums);
    const bool is_even = most * parts->count == merged->sums.items;
    return is_even || most > merged->scene.photons ? most : merged->scene.photons;
}

static void finish_merge(Result *merged) {
    Scene *scene = &merged->scene;
    const Parts parts = parts_of(scene);
    scene_set_photons(scene, photons_of_each(merged, &parts));
    scene->records = 0;
    scene->seed = merged->summary.seed = merged->ranges[0].seed;
    merged->summary.photons_requested = parts.count * scene->photons;
    merged->summary.balance_count = balance_estimate(scene, &merged->sums, merged->summary.balance);
    snprintf(merged->summary.status, WORD_SIZE, STATUS_DONE);
}

const ProblemType TRANSPORT_TYPE = {
    .dataset = "scene",
    .words = {.input = "scene", .items = "photons", .contents = "a run of photons"},
    .held_by = held_by,
    .lend = lend,
    .copy = copy,
    .size = size,
    .is_same = is_same,
    .list_blocks = list_blocks,
    .add_quanta = add_quanta,
    .summarise = summarise,
    .summary_json = summary_json,
    .write = transport_write,
    .read_problem = transport_read_problem,
    .open_sums = transport_open_sums,
    .read_inputs = transport_read_inputs,
    .read_records = transport_read_records,
    .verify_estimates = transport_verify_estimates,
    .omit_large_inputs = omit_large_inputs,
    .take_inputs = take_inputs,
    .finish_merge = finish_merge,
};
