#include "scene/goals.h"

#include "config/words.h"

#include <stdlib.h>
#include <string.h>

enum { GOAL_KINDS = GOAL_TALLY + 1, MAX_GOALS = MAX_DETECTORS + MAX_ROIS + MAX_TALLIES };
static const char *const KIND_NAMES[GOAL_KINDS] = {"detectors", "regions", "tallies"};

/* What may be a goal is numbered in the order in which goals are kept. */
static size_t candidate_count(const Scene *scene) {
    return scene->detector_count + scene->roi_count + scene->tally_count;
}

static Goal candidate(const Scene *scene, size_t number) {
    if (number < scene->detector_count) return (Goal){GOAL_DETECTOR, number};
    number -= scene->detector_count;
    return number < scene->roi_count ? (Goal){GOAL_ROI, number}
                                     : (Goal){GOAL_TALLY, number - scene->roi_count};
}

static bool is_mask(const Scene *scene, Goal goal) {
    return goal.kind == GOAL_DETECTOR && scene->detectors[goal.index].mask;
}

const char *goal_name(const Scene *scene, Goal goal) {
    if (goal.kind == GOAL_DETECTOR) return scene->detectors[goal.index].name;
    return goal.kind == GOAL_ROI ? scene->rois[goal.index].name : scene->tallies[goal.index].name;
}

GoalPath goal_path(const Scene *scene, Goal goal) {
    GoalPath path;
    snprintf(path.text, sizeof path.text, "%s.%s", KIND_NAMES[goal.kind], goal_name(scene, goal));
    return path;
}

bool scene_has_goal(const Scene *scene, Goal goal) {
    const Importance *importance = &scene->importance;
    for (size_t i = 0; i < importance->goal_count; i++)
        if (importance->goals[i].kind == goal.kind && importance->goals[i].index == goal.index) return true;
    return false;
}

static bool choose_detectors(const Scene *scene, const Node *node, bool *chosen, TurbidError *error) {
    bool has_one = false;
    for (size_t i = 0; i < scene->detector_count; i++) {
        chosen[i] = !scene->detectors[i].mask;
        has_one |= chosen[i];
    }
    return has_one || refuse_node(error, node, "the scene has no detectors%s",
                                  scene->detector_count ? " but masks, which count nothing" : "");
}

static bool refuse_unknown(const Scene *scene, const Node *node, TurbidError *error) {
    Hint hint = {.typed = node->text};
    GoalPath *paths = calloc(MAX_GOALS, sizeof *paths);
    if (!paths) return fail(error, "out of memory");
    for (size_t i = 0; i < candidate_count(scene); i++) {
        const Goal goal = candidate(scene, i);
        paths[i] = goal_path(scene, goal);
        if (!is_mask(scene, goal))
            hint_offer(&hint, strchr(node->text, '.') ? paths[i].text : goal_name(scene, goal));
    }
    if (scene->detector_count) hint_offer(&hint, "detectors");
    hint_offer(&hint, "none");
    error_at(error, node->origin, node, "the scene has no detector, region or tally '%.80s'%s", node->text,
             hint_text(&hint));
    free(paths);
    return false;
}

static bool choose(const Scene *scene, const Node *node, bool *chosen, TurbidError *error) {
    TRY(expect_kind(node, NODE_TEXT, "the name of a detector, region or tally", error));
    const char *name = node->text;
    if (strcmp(name, "none") == 0) return refuse_node(error, node, "'none' cannot stand beside other names");
    if (strcmp(name, "detectors") == 0) return choose_detectors(scene, node, chosen, error);
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < candidate_count(scene); i++) {
        const Goal goal = candidate(scene, i);
        if (strcmp(name, goal_name(scene, goal)) != 0 && strcmp(name, goal_path(scene, goal).text) != 0)
            continue;
        if (found != SIZE_MAX)
            return refuse_node(error, node, "'%s' is ambiguous; write %s or %s", name,
                               goal_path(scene, candidate(scene, found)).text, goal_path(scene, goal).text);
        found = i;
    }
    if (found == SIZE_MAX) return refuse_unknown(scene, node, error);
    if (is_mask(scene, candidate(scene, found)))
        return refuse_node(error, node, "'%s' is a mask, which counts nothing", name);
    chosen[found] = true;
    return true;
}

static bool read_goals(const Reader *reader, const Key *key, const Node *node, void *owner) {
    (void)key;
    Scene *scene = owner;
    Importance *importance = &scene->importance;
    importance->is_given = true;
    const Node *first = node->kind == NODE_LIST ? node->first : node;
    const size_t count = node->kind == NODE_LIST ? node->count : 1;
    if (!count || (count == 1 && first->kind == NODE_TEXT && strcmp(first->text, "none") == 0)) return true;
    bool chosen[MAX_GOALS] = {0};
    for (size_t i = 0; i < count; i++, first = first->next) TRY(choose(scene, first, chosen, reader->error));
    importance->goals = calloc(candidate_count(scene), sizeof *importance->goals);
    if (!importance->goals) return fail(reader->error, "out of memory");
    for (size_t i = 0; i < candidate_count(scene); i++)
        if (chosen[i]) importance->goals[importance->goal_count++] = candidate(scene, i);
    return true;
}

static void write_goals(Writer *writer, const Key *key, const void *owner) {
    (void)key;
    const Scene *scene = owner;
    write_list_start(writer, true);
    for (size_t i = 0; i < scene->importance.goal_count; i++)
        write_text(writer, goal_path(scene, scene->importance.goals[i]).text);
    write_list_end(writer);
}

const ValueType IMPORTANCE_VALUE = {read_goals, write_goals};
