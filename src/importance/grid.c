#include "importance/grid.h"

#include "importance/goals.h"
#include "scene/source.h"

#include <stdlib.h>

/* A cell is wider than the finest by this share of its distance from them. */
static const double GROWTH = 0.15;
/* A source or a goal needs no more cells than this along an axis, nor does the space between them. */
enum { CELLS_IN_FOCUS = 16, CELLS_IN_CORE = 48 };
/* In transport lengths. */
static const double SOURCE_WIDTH = 0.7, MOST_REACH = 3000, LEAST_MARGIN = 20;
/* The kernel finds a cell through a table of 4096 even steps. */
static const double LEAST_SHARE = 1.0 / 2000;

/* A part of the map's space that needs cells of this width, along the axes where it is finite. */
typedef struct {
    Box box;
    double width;
} Focus;

typedef struct {
    Focus *foci;
    size_t count;
    Box domain;
} Plan;

static double distance_to_span(double x, double low, double high) { return fmax(fmax(low - x, x - high), 0); }

/* In the coordinates of the map. */
static Box map_box(const ImportanceMap *map, Box box) {
    if (!map->is_radial || is_empty_box(&box)) return box;
    double near = 0, far = 0;
    for (size_t i = 0; i < 2; i++) {
        const double gap = distance_to_span(map->center[i], box.low[i], box.high[i]);
        near += gap * gap;
        far = fmax(far, fmax(fabs(box.low[i] - map->center[i]), fabs(box.high[i] - map->center[i])));
    }
    return (Box){{sqrt(near), 0, box.low[2]}, {fmax(far, sqrt(near)), 0, box.high[2]}};
}

/* The longest length over which diffuse light falls by e in any region. */
static double decay_length(const Materials *materials) {
    double longest = 0;
    for (size_t i = 0; i < scene_region_count(materials->scene); i++) {
        const Material material = region_material(materials->scene, i);
        const Diffusivity medium =
            diffusivity_of(material.mua, reduced_scattering(materials, &material), 1e9);
        longest = fmax(longest, medium.mua > 0 ? sqrt(medium.coefficient / medium.mua) : INFINITY);
    }
    return materials->scene->geometry.has_coefficients ? INFINITY : longest;
}

static void add_sources(const Collisions *collisions, const ImportanceMap *map, double length, Plan *plan) {
    for (size_t i = 0; i < collisions->count; i++) {
        const Collision *collision = &collisions->items[i];
        if (!i || collision->result != collision[-1].result)
            plan->foci[plan->count++] = (Focus){empty_box(), length * SOURCE_WIDTH};
        box_include(&plan->foci[plan->count - 1].box, collision->point, 0);
    }
    for (size_t i = 0; i < plan->count; i++) plan->foci[i].box = map_box(map, plan->foci[i].box);
}

static void include_foci(const Plan *plan, Box *box) {
    for (const Focus *focus = plan->foci; focus < plan->foci + plan->count; focus++)
        for (size_t i = 0; i < 3; i++) {
            if (isfinite(focus->box.low[i])) box->low[i] = fmin(box->low[i], focus->box.low[i]);
            if (isfinite(focus->box.high[i])) box->high[i] = fmax(box->high[i], focus->box.high[i]);
        }
}

/* Adds the part of each goal that lies within `lit`. */
static void add_goals(const Materials *materials, const ImportanceMap *map, const Box *lit, double length,
                      Plan *plan) {
    const Importance *importance = &materials->scene->importance;
    for (size_t i = 0; i < importance->goal_count; i++) {
        double size;
        const Box whole = map_box(map, goal_box(materials, importance->goals[i], &size));
        Box box = common_box(whole, lit);
        if (is_empty_box(&box)) continue;
        for (size_t axis = 0; axis < 3; axis++)
            if (isinf(whole.high[axis]) && (isinf(whole.low[axis]) || (map->is_radial && !axis))) {
                box.low[axis] = -INFINITY;
                box.high[axis] = INFINITY;
            }
        plan->foci[plan->count++] = (Focus){box, fmax(fmin(size, length) / 2, length / 16)};
    }
}

static Box widened(Box box, double margin) {
    for (size_t i = 0; i < 3; i++) {
        box.low[i] -= margin;
        box.high[i] += margin;
    }
    return box;
}

static void make_plan(const Materials *materials, const Collisions *collisions, const ImportanceMap *map,
                      double length, Plan *plan) {
    const Box bounds = map_box(map, geometry_box(&materials->scene->geometry));
    const double decay = fmin(decay_length(materials), MOST_REACH * length / 28);
    Box core = empty_box();
    add_sources(collisions, map, length, plan);
    include_foci(plan, &core);
    /* Light falls by 12 decades in 28 decay lengths. */
    const Box lit = common_box(widened(core, 28 * fmax(decay, length)), &bounds);
    add_goals(materials, map, &lit, length, plan);
    include_foci(plan, &core);
    double size = 0;
    for (size_t i = 0; i < 3; i++) size = fmax(size, core.high[i] - core.low[i]);
    plan->foci[plan->count++] = (Focus){core, fmax(size / CELLS_IN_CORE, length * SOURCE_WIDTH)};
    const double margin = fmax(fmin(fmax(size, 2 * LEAST_MARGIN * length), 8 * decay), LEAST_MARGIN * length);
    /* Far from the origin, a smaller one would be lost in rounding. */
    double far = 0;
    for (size_t i = 0; i < 3; i++) far = fmax(far, fmax(fabs(core.low[i]), fabs(core.high[i])));
    plan->domain = common_box(widened(core, fmax(margin, 1e-6 * far)), &bounds);
}

static double width_at(const Plan *plan, size_t axis, double x) {
    double width = INFINITY;
    for (const Focus *focus = plan->foci; focus < plan->foci + plan->count; focus++) {
        const double low = focus->box.low[axis], high = focus->box.high[axis];
        const bool is_core = focus == plan->foci + plan->count - 1;
        const double finest = is_core ? focus->width : fmax(focus->width, (high - low) / CELLS_IN_FOCUS);
        width = fmin(width, finest + GROWTH * distance_to_span(x, low, high));
    }
    return width;
}

/* With all widths times `scale`. False if there are too many cells. */
static bool lay_out_axis(const Plan *plan, size_t axis, double scale, ImportanceMap *map) {
    const double low = plan->domain.low[axis], extent = plan->domain.high[axis] - low;
    double *edges = map->edges[MAP_X + axis], at = 0;
    uint32_t count = 0;
    for (; at < extent && count < MAX_MAP_EDGES - 1; count++) {
        edges[count] = at;
        const double guess = scale * width_at(plan, axis, low + at);
        at += fmax(fmin(guess, scale * width_at(plan, axis, low + at + guess / 2)), LEAST_SHARE * extent);
    }
    for (uint32_t i = 0; i < count; i++) edges[i] = low + edges[i] * (extent / at);
    edges[count] = plan->domain.high[axis];
    map->cells[MAP_X + axis] = count;
    return at >= extent;
}

static bool lay_out_axes(const Plan *plan, double scale, size_t most_cells, ImportanceMap *map) {
    size_t cells = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        if (map->is_radial && axis == 1) continue;
        TRY(lay_out_axis(plan, axis, scale, map));
        cells *= map->cells[MAP_X + axis];
    }
    return cells <= most_cells;
}

bool lay_out_grid(const Materials *materials, const Collisions *collisions, double length, size_t most_cells,
                  ImportanceMap *map) {
    const Scene *scene = materials->scene;
    Plan plan = {.foci = calloc(source_results(scene) + scene->importance.goal_count + 1, sizeof(Focus))};
    if (!plan.foci) return false;
    make_plan(materials, collisions, map, length, &plan);
    /* A radial map's one cell along y stands for the whole turn. */
    map->edges[MAP_Y][0] = -0.5;
    map->edges[MAP_Y][1] = 0.5;
    double scale = map->is_radial ? 0.5 : 1;
    while (!lay_out_axes(&plan, scale, most_cells, map)) scale *= 1.05;
    free(plan.foci);
    return true;
}

size_t cell_at(const ImportanceMap *map, const double point[3]) {
    const double x = point[0] - map->center[0], y = point[1] - map->center[1];
    const double coordinates[3] = {map->is_radial ? sqrt(x * x + y * y) : point[0], point[1], point[2]};
    size_t cell = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const uint32_t count = map->cells[MAP_X + axis];
        uint32_t index = 0;
        while (index + 1 < count && map->edges[MAP_X + axis][index + 1] <= coordinates[axis]) index++;
        cell = cell * count + index;
    }
    return cell;
}

void scene_point(const ImportanceMap *map, const double coordinates[3], double point[3]) {
    point[0] = map->is_radial ? map->center[0] + coordinates[0] : coordinates[0];
    point[1] = map->is_radial ? map->center[1] : coordinates[1];
    point[2] = coordinates[2];
}
