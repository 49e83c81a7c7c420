#include "importance/map.h"

#include "importance/fields.h"
#include "importance/goals.h"
#include "importance/grid.h"
#include "scene/source.h"
#include "scene/symmetry.h"

#include <stdlib.h>
#include <string.h>

/* These bound the time and the memory: the cells of one solve, and of all sources and steps together. */
enum { MOST_CELLS = 60000, MOST_VALUES = 1 << 20, MOST_STEPS = 40, LEAST_CELLS = 512 };

/* The geometric mean over the first collisions, roughly. */
static double typical_length(const Collisions *collisions) {
    double sum = 0, weights = 0;
    for (size_t i = 0; i < collisions->count; i++) {
        sum += collisions->items[i].weight * rough_log2(collisions->items[i].length);
        weights += collisions->items[i].weight;
    }
    const double exponent = floor(sum / weights);
    return ldexp(1 + (sum / weights - exponent), (int)exponent);
}

/* Sets the map's axis of time. A gate without end is followed to four times its start, and the last step then
 * goes on for ever. */
static TimeSteps lay_out_time(const Scene *scene, ImportanceMap *map) {
    double end = 0;
    bool is_open = false;
    for (size_t i = 0; i < scene->importance.goal_count; i++) {
        const Axis gates = goal_gates(scene, scene->importance.goals[i]);
        is_open |= gates.bins && isinf(gates.to);
        if (gates.bins) end = fmax(end, fmin(isinf(gates.to) ? 4 * gates.from : gates.to, scene->time_limit));
    }
    if (end < 1e-12) return (TimeSteps){0};
    const size_t fitting = MOST_VALUES / LEAST_CELLS / source_results(scene) - 1;
    const size_t count = fitting < MOST_STEPS ? fitting : MOST_STEPS;
    map->cells[MAP_TIME] = (uint32_t)count + !is_open;
    for (uint32_t i = 0; i <= map->cells[MAP_TIME]; i++) map->edges[MAP_TIME][i] = end * i / (double)count;
    return (TimeSteps){count, end / (double)count};
}

/* Each cell that is still 0 takes the value of the last one before it along an axis. */
static void extend_outwards(const Diffusion *grid, float *values) {
    for (size_t axis = 3; axis-- > 0;) {
        const size_t stride = grid->strides[axis];
        for (size_t cell = 0; cell < grid->count; cell++)
            if (values[cell] == 0 && cell / stride % grid->cells[axis] > 0)
                values[cell] = values[cell - stride];
        for (size_t cell = grid->count; cell-- > 0;)
            if (values[cell] == 0 && cell / stride % grid->cells[axis] + 1 < grid->cells[axis])
                values[cell] = values[cell + stride];
    }
}

/* A packet near the surface reads the map beyond it. So a cell with no medium takes the greatest value among
 * its neighbours. */
static void fill_outside(const Cells *cells, const double *field, float *values) {
    const Diffusion *grid = &cells->diffusion;
    for (size_t cell = 0; cell < grid->count; cell++) {
        double value = field[cell];
        for (size_t axis = 0; axis < 3 && cells->collisions[cell] == 0; axis++) {
            const size_t stride = grid->strides[axis], at = cell / stride % grid->cells[axis];
            if (at > 0) value = fmax(value, field[cell - stride]);
            if (at + 1 < grid->cells[axis]) value = fmax(value, field[cell + stride]);
        }
        values[cell] = (float)fmin(value, 0x1p40);
    }
    extend_outwards(grid, values);
    for (size_t cell = 0; cell < grid->count; cell++) values[cell] = values[cell] > 0 ? values[cell] : 1;
}

static bool set_values(Cells *cells, const Collisions *collisions, TimeSteps steps, ImportanceMap *map) {
    const Importance *importance = &cells->scene->importance;
    double *fields = solve_importance(cells, importance->goals, importance->goal_count, collisions, steps);
    map->values = fields ? calloc(importance_map_size(map), sizeof *map->values) : NULL;
    const size_t count = cells->diffusion.count, times = map->cells[MAP_TIME];
    for (size_t i = 0; map->values && i < map->cells[MAP_SOURCE] * times; i++)
        fill_outside(cells, fields + (i / times * (steps.count + 1) + i % times) * count,
                     map->values + i * count);
    free(fields);
    return map->values;
}

static bool is_radial(const Scene *scene, double center[2]) {
    double line[2];
    TRY(scene_averages_over_turns(scene, line));
    for (size_t i = 0; i < scene->importance.goal_count; i++)
        TRY(is_round_goal(scene, scene->importance.goals[i], line));
    memcpy(center, line, sizeof line);
    return true;
}

/* A packet should look at the map about every 1.7 transport lengths, or every 0.7 if a detector is smaller
 * than one. */
static uint32_t most_round_steps(const Materials *materials, const Collisions *collisions, double length) {
    const Importance *importance = &materials->scene->importance;
    double lengths = 1.7, steps = 0;
    for (size_t i = 0; i < importance->goal_count; i++) {
        double size = INFINITY;
        if (importance->goals[i].kind == GOAL_DETECTOR) goal_box(materials, importance->goals[i], &size);
        if (size < length) lengths = 0.7;
    }
    for (size_t i = 0; i < collisions->count; i++) steps += collisions->items[i].steps;
    return (uint32_t)fmin(fmax(lengths * steps / (double)collisions->count + 0.5, 2), 1000);
}

static bool diffuse(const Materials *materials, const Collisions *collisions, ImportanceMap *map) {
    const Scene *scene = materials->scene;
    const double length = typical_length(collisions);
    const TimeSteps steps = lay_out_time(scene, map);
    map->cells[MAP_SOURCE] = (uint32_t)source_results(scene);
    map->is_radial = is_radial(scene, map->center);
    map->most_lead = length * 1.5;
    map->most_round_steps = most_round_steps(materials, collisions, length);
    const size_t fitting = MOST_VALUES / (source_results(scene) * (steps.count + 1));
    TRY(lay_out_grid(materials, collisions, length, fitting < MOST_CELLS ? fitting : MOST_CELLS, map));
    Cells cells;
    const bool ok = cells_build(&cells, materials, map, length) && set_values(&cells, collisions, steps, map);
    cells_free(&cells);
    return ok;
}

/* Where no light collides there is nothing to steer, and the map is one cell. */
static bool fill_map(const Scene *scene, ImportanceMap *map) {
    Materials materials;
    Collisions collisions = {0};
    bool ok = materials_open(&materials, scene) && find_first_collisions(&materials, &collisions);
    if (ok && collisions.count) {
        ok = diffuse(&materials, &collisions, map);
    } else if (ok) {
        map->values = malloc(sizeof *map->values);
        ok = map->values;
        if (ok) *map->values = 1;
    }
    free(collisions.items);
    materials_close(&materials);
    return ok;
}

/* A sensitivity is made of the light that the detectors catch, so they take its place. NULL when memory runs
 * out. */
static Goal *goals_of(const Scene *scene, size_t *count) {
    const Importance *importance = &scene->importance;
    Goal *goals = calloc(importance->goal_count + scene->detector_count, sizeof *goals);
    bool needs_detectors = false;
    *count = 0;
    for (size_t i = importance->goal_count; goals && i-- > 0;) { /* tallies come last */
        const Goal goal = importance->goals[i];
        if (goal.kind == GOAL_TALLY && scene->tallies[goal.index].quantity == QUANTITY_SENSITIVITY)
            needs_detectors = true;
        else if (goal.kind != GOAL_DETECTOR || !needs_detectors)
            goals[(*count)++] = goal;
    }
    for (size_t i = 0; needs_detectors && i < scene->detector_count; i++)
        goals[(*count)++] = (Goal){GOAL_DETECTOR, i};
    return goals;
}

ImportanceMap *importance_map_compute(const Scene *scene, TurbidError *error) {
    Scene aimed = *scene;
    aimed.importance.goals = goals_of(scene, &aimed.importance.goal_count);
    ImportanceMap *map = aimed.importance.goals ? malloc(sizeof *map) : NULL;
    if (map) *map = (ImportanceMap){.owners = 1, .cells = {1, 1, 1, 1, 1}};
    const bool ok = map && fill_map(&aimed, map);
    free(aimed.importance.goals);
    if (ok) return map;
    importance_map_release(map);
    error_set(error, TURBID_FAILED, "out of memory for the importance map");
    return NULL;
}
