#include "result/aim.h"

#include "base/hash.h"
#include "scene/goals.h"

#include <inttypes.h>
#include <string.h>

void map_digest(const ImportanceMap *map, char digest[DIGEST_SIZE]) {
    const double settings[] = {map->is_radial, map->center[0], map->center[1], map->most_lead,
                               map->most_round_steps};
    uint64_t seed =
        XXH3_64bits_withSeed(settings, sizeof settings, XXH3_64bits(map->cells, sizeof map->cells));
    for (MapAxis axis = MAP_TIME; axis < MAP_AXES; axis++)
        if (map->cells[axis] > 1)
            seed = XXH3_64bits_withSeed(map->edges[axis], (map->cells[axis] + 1) * sizeof(double), seed);
    const XXH128_hash_t hash =
        XXH3_128bits_withSeed(map->values, importance_map_size(map) * sizeof *map->values, seed);
    snprintf(digest, DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

AxisKind map_axis_kind(const ImportanceMap *map, MapAxis axis) {
    static const AxisKind KINDS[MAP_AXES] = {AXIS_SOURCE, AXIS_TIME, AXIS_X, AXIS_Y, AXIS_Z};
    return axis == MAP_X && map->is_radial ? AXIS_R : KINDS[axis];
}

Text goal_names(const Scene *scene) {
    const Importance *importance = &scene->importance;
    Text names = {0};
    for (size_t i = 0; i < importance->goal_count; i++)
        text_list(&names, "%s", goal_name(scene, importance->goals[i]));
    if (!importance->goal_count) text_list(&names, "none");
    return names;
}

bool scenes_have_same_goals(const Scene *one, const Scene *other) {
    bool are_same = one->importance.goal_count == other->importance.goal_count;
    for (size_t i = 0; are_same && i < one->importance.goal_count; i++)
        are_same = scene_has_goal(other, one->importance.goals[i]);
    return are_same;
}

bool scenes_have_same_map(const Scene *one, const Scene *other) {
    const ImportanceMap *map = one->importance.map, *other_map = other->importance.map;
    if (!map || !other_map || map == other_map) return true;
    char digest[DIGEST_SIZE], other_digest[DIGEST_SIZE];
    map_digest(map, digest);
    map_digest(other_map, other_digest);
    return strcmp(digest, other_digest) == 0;
}

bool scenes_are_same_but_for_aim(const Scene *one, const Scene *other) {
    Scene plain = *one, other_plain = *other;
    plain.importance = other_plain.importance = (Importance){0};
    return problem_is_same(transport_problem(&plain), transport_problem(&other_plain));
}

bool aim_check(Problem problem, Problem stored, const char *path, TurbidError *error) {
    if (problem.kind != PROBLEM_TRANSPORT || stored.kind != PROBLEM_TRANSPORT) return true;
    const Scene *own = problem.scene, *other = stored.scene;
    const bool has_same_goals = scenes_have_same_goals(own, other);
    if ((has_same_goals && scenes_have_same_map(own, other)) || !scenes_are_same_but_for_aim(own, other))
        return true;
    if (has_same_goals)
        return refuse(error, "%s holds a run with another importance map, as from another version of turbid",
                      path);
    return refuse(error, "%s holds a run whose importance is %.200s, not %.200s", path,
                  goal_names(other).chars, goal_names(own).chars);
}
