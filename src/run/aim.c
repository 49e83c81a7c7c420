#include "run/aim.h"

#include "importance/map.h"
#include "result/aim.h"
#include "result/watch.h"
#include "run/saved.h"
#include "scene/copy.h"

#include <stdlib.h>

static bool pass_goals_to_points(Scene *scene, TurbidError *error) {
    if (!scene->sweep) return true;
    Sweep *aimed = sweep_with_goals(scene->sweep, scene->importance.goals, scene->importance.goal_count);
    if (!aimed) return fail(error, "out of memory");
    sweep_release(scene->sweep);
    scene->sweep = aimed;
    return true;
}

void aim_forget(Scene *scene) {
    Importance *importance = &scene->importance;
    importance_map_release(importance->map);
    importance->map = NULL;
    if (importance->is_given) return;
    free(importance->goals);
    *importance = (Importance){0};
    pass_goals_to_points(scene, &(TurbidError){0}); /* without goals it needs no memory */
}

/* A detector that is a mask at some points only cannot be a goal of all. */
static bool has_fixed_masks(const Scene *scene) {
    bool are_fixed = true;
    for (uint64_t i = 1; are_fixed && sweeps_key(scene, "detectors") && i < scene_points(scene); i++) {
        Scene point;
        are_fixed = sweep_make_point(scene->sweep, i, &point, &(TurbidError){0});
        for (size_t j = 0; are_fixed && j < scene->detector_count; j++)
            are_fixed = point.detectors[j].mask == scene->detectors[j].mask;
        scene_free(&point);
    }
    return are_fixed;
}

static bool imply_goals(Scene *scene, Target target, TurbidError *error) {
    Importance *importance = &scene->importance;
    if (importance->is_given || !(target.precision > 0) || !has_fixed_masks(scene)) return true;
    Summary summary = {0};
    TRY(target_set(target, scene, &summary, error));
    importance->goals = calloc(scene->detector_count + scene->roi_count + 1, sizeof *importance->goals);
    if (!importance->goals) return fail(error, "out of memory");
    importance->goal_count = watch_goals(scene, &summary, importance->goals);
    return true;
}

/* A sweep's digest covers its goals, so it is compared with those of the stored one. */
static bool is_same_but_for_aim(const Scene *scene, const Scene *stored) {
    if (!scene->sweep || !stored->sweep) return scenes_are_same_but_for_aim(scene, stored);
    Scene aimed = *scene, head = *stored;
    aimed.sweep = head.sweep = NULL;
    TRY(scenes_are_same_but_for_aim(&aimed, &head));
    aimed.importance = stored->importance;
    aimed.sweep = sweep_with_goals(scene->sweep, stored->importance.goals, stored->importance.goal_count);
    const bool is_same = aimed.sweep && problem_is_same(transport_problem(&aimed), transport_problem(stored));
    sweep_release(aimed.sweep);
    return is_same;
}

/* False unless the file holds a run that the scene goes on from. */
static bool adopt_from_file(Scene *scene, const char *path, EarlierRuns earlier, bool only_unfinished) {
    Result header;
    ResultFile *file = shard_open(path, &header, &(TurbidError){0});
    const bool keeps_goals = scene->importance.is_given || earlier.is_forced;
    const bool is_found = file && header.kind == PROBLEM_TRANSPORT &&
                          !(only_unfinished && summary_is_done(&header.summary)) &&
                          (!keeps_goals || scenes_have_same_goals(scene, &header.scene)) &&
                          (scene->importance.goal_count || header.scene.importance.goal_count) &&
                          is_same_but_for_aim(scene, &header.scene);
    if (is_found) {
        const Importance own = scene->importance;
        scene->importance = header.scene.importance;
        scene->importance.is_given = own.is_given;
        header.scene.importance = own;
    }
    result_close(file);
    result_free(&header);
    return is_found;
}

static bool adopt_from_folder(Scene *scene, EarlierRuns earlier, bool only_unfinished) {
    const Listing listing = saved_samples(earlier.folder);
    bool is_found = false;
    for (size_t i = 0; !is_found && i < listing.count; i++)
        is_found = adopt_from_file(scene, shard_path(earlier.folder, listing.names[i]).text, earlier,
                                   only_unfinished);
    free(listing.names);
    return is_found;
}

bool aim_choose(Scene *scene, Target target, EarlierRuns earlier, TurbidError *error) {
    aim_forget(scene);
    if (scene->sweep && (scene->importance.is_given || sweeps_key(scene, "importance"))) return true;
    TRY(imply_goals(scene, target, error));
    if (!scene->importance.goal_count && (scene->importance.is_given || earlier.is_forced)) return true;
    if (!adopt_from_folder(scene, earlier, true) && !earlier.is_replaced &&
        !adopt_from_file(scene, earlier.result, earlier, false))
        adopt_from_folder(scene, earlier, false);
    if (!scene->sweep) return true;
    /* A sweep works out the maps of its points as it comes to them. */
    importance_map_release(scene->importance.map);
    scene->importance.map = NULL;
    return pass_goals_to_points(scene, error);
}

static ImportanceMap *compute_map(const Scene *scene, TurbidError *error) {
    if (!scene->sweep) return importance_map_compute(scene, error);
    const Parts parts = parts_of(scene);
    Scene base;
    double *mua;
    ImportanceMap *map =
        part_scene_make(scene, &parts, 0, &base, &mua, error) ? importance_map_compute(&base, error) : NULL;
    free(mua);
    scene_free(&base);
    return map;
}

/* The other ranks get `map`, which they release also after a failure. */
static bool map_broadcast(Communicator *comm, ImportanceMap **map, TurbidError *error) {
    ImportanceMap *own = *map, shape = {0};
    if (own) shape = *own;
    TRY(comm_broadcast(comm, &shape, sizeof shape, error));
    const size_t bytes = importance_map_size(&shape) * sizeof *shape.values;
    if (!own) {
        own = *map = malloc(sizeof *own);
        shape.owners = 1;
        shape.values = own ? malloc(bytes) : NULL;
        if (own) *own = shape;
    }
    const bool has_room = own && own->values;
    return comm_agree(comm, has_room || fail(error, "out of memory for the importance map"), error) &&
           has_room && comm_broadcast(comm, own->values, bytes, error);
}

bool aim_share_map(Communicator *comm, Scene *scene, TurbidError *error) {
    Importance *importance = &scene->importance;
    if (!importance->goal_count) return true;
    const bool is_root = comm_rank(comm) == 0;
    if (is_root && !importance->map) importance->map = compute_map(scene, error);
    TRY(comm_agree(comm, !is_root || importance->map, error));
    return comm_size(comm) == 1 || map_broadcast(comm, &importance->map, error);
}
