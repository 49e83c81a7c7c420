#include "analysis/heat/grid.h"

#include "scene/turn.h"

#include <stdlib.h>

enum { MOST_ADDED_CELLS = 400 }; /* at one end */

Cooling side_cooling(const Scene *scene, size_t side) {
    /* These keys keep the world's names, since they may also be set on a stored scene. */
    const Turn turn = scene_turn(scene);
    const Heading heading = turn_heading(&turn, side % 3);
    const Cooling own = scene->heat.sides[heading.axis + ((side >= 3) != heading.is_reversed ? 3 : 0)];
    return own.kind ? own : scene->heat.surface;
}

double perfusion_length(const Thermal *thermal) {
    return thermal->perfusion > 0
               ? sqrt(thermal->conductivity / (thermal->perfusion * thermal->heat_capacity))
               : INFINITY;
}

/* The greatest finite length of the tally and the geometry. */
static double greatest_size(const Space *space) {
    double size = geometry_sizes(&space->scene->geometry).width;
    for (size_t i = 0; i < 3; i++) {
        const double extent = space->geometry.high[i] - space->geometry.low[i];
        if (isfinite(extent)) size = fmax(size, extent);
        if (!(space->is_radial && i == 1)) size = fmax(size, space->axes[i].to - space->axes[i].from);
    }
    return size;
}

/* How far the grid must go on, in m. What its end reflects has decayed over twice that distance. */
static double reach_of(const HeatGrid *grid, double duration) {
    const Scene *scene = grid->space.scene;
    double diffusivity = 0, decay = 0, longest = greatest_size(&grid->space) * grid->metre;
    for (size_t i = 0; i < scene_region_count(scene); i++) {
        const Thermal *thermal = &scene_region_medium(scene, i)->thermal;
        diffusivity = fmax(diffusivity, thermal->conductivity / thermal->heat_capacity);
        decay = fmax(decay, perfusion_length(thermal));
        if (thermal->perfusion > 0) longest = fmax(longest, perfusion_length(thermal));
        for (size_t side = 0; side < 6; side++)
            if (side_cooling(scene, side).kind == COOLING_COOLED)
                longest = fmax(longest, thermal->conductivity / side_cooling(scene, side).transfer);
    }
    if (isfinite(duration)) return 8 * fmin(sqrt(diffusivity * duration), decay);
    return isfinite(decay) ? 4 * decay : 10 * longest;
}

/* The ratio of an added cell's width to that of the one before. Many bins leave little memory for more cells.
 */
static double growth_of(const Space *space, const Axis *axis, double width) {
    if (space->is_radial) return 1.1;
    const uint64_t bins = space->axes[0].bins * space->axes[1].bins * space->axes[2].bins;
    if (bins < 2000000 && width < 1.2 * axis_width(axis))
        return 1.05; /* a sudden change would show in the last bins */
    if (bins < 2000000) return bins < 100000 ? 1.15 : 1.25;
    return width < (axis->to - axis->from) / 24 ? 2 : 1.4;
}

/* Moves an edge back to the first border of layers that its cell would hold, unless that leaves a sliver. */
static double stop_at_layer(const Geometry *geometry, double from, double to) {
    double top = 0;
    const double least = 0.1 * fabs(to - from);
    for (size_t i = 0; i < geometry->layer_count; i++) {
        top += geometry->layers[i].thickness;
        if ((top - from) * (to - top) > 0 && fabs(top - from) > least) to = top;
    }
    return to;
}

/* Where the tissue ends along one of the grid's axes. */
static double bound_of(const Space *space, size_t axis, size_t side) {
    const Box *box = &space->tissue;
    if (!space->is_radial || axis == 2) return side ? box->high[axis] : box->low[axis];
    if (axis == 1 || !side) return side ? 2 * M_PI : 0;
    const double *center = space->axes[0].center;
    double span[2] = {0, hypot(fmax(box->high[0] - center[0], center[0] - box->low[0]),
                               fmax(box->high[1] - center[1], center[1] - box->low[1]))};
    geometry_extent(&space->scene->geometry, &space->axes[0], AXIS_R, span);
    return span[1];
}

/* Lists the edges beyond one end of the tally, outwards, and returns their count. */
static size_t add_edges(HeatGrid *grid, size_t axis, size_t side, double reach,
                        double edges[MOST_ADDED_CELLS]) {
    const Space *space = &grid->space;
    const Geometry *geometry = &space->scene->geometry;
    const Axis *bins = &space->axes[axis];
    const double sign = side ? 1 : -1, start = side ? bins->to : bins->from,
                 bound = bound_of(space, axis, side);
    double edge = start, width = axis_width(bins);
    const double sliver = 1e-6 * width;
    /* A curved surface needs cells that are small beside the whole. */
    const double widest = geometry_has_layers(geometry)
                              ? INFINITY
                              : fmax(width, (bound_of(space, axis, 1) - bound_of(space, axis, 0)) / 32);
    size_t count = 0;
    while (sign * (bound - edge) > sliver && sign * (edge - start) < reach && count < MOST_ADDED_CELLS) {
        width = fmin(width * growth_of(space, bins, width), widest);
        const double next = sign * (bound - edge) < 1.3 * width ? bound : edge + sign * width;
        edge = axis == 2 && count < MOST_ADDED_CELLS / 2 ? stop_at_layer(geometry, edge, next) : next;
        edges[count++] = edge;
    }
    const bool is_across_rings = space->is_radial && (axis == 1 || (axis == 0 && !side));
    const Wall wall = geometry->walls[axis + 3 * side];
    GridEnd *end = &grid->ends[axis + 3 * side];
    *end = is_across_rings || sign * (bound - edge) > sliver || wall == WALL_MIRROR ? END_CLOSED
           : wall == WALL_PERIODIC                                                  ? END_PERIODIC
                                                                                    : END_SURFACE;
    return count;
}

static bool make_axis(HeatGrid *grid, size_t axis, double reach) {
    const Axis *bins = &grid->space.axes[axis];
    /* Heat comes round through a periodic wall, so the grid must reach both. */
    if (grid->space.scene->geometry.walls[axis] == WALL_PERIODIC) reach = INFINITY;
    double added[2][MOST_ADDED_CELLS];
    const size_t below = add_edges(grid, axis, 0, reach, added[0]),
                 above = add_edges(grid, axis, 1, reach, added[1]);
    grid->first[axis] = below;
    grid->cells[axis] = below + bins->bins + above;
    double *edge = grid->edges[axis] = calloc(grid->cells[axis] + 1, sizeof(double));
    TRY(edge);
    for (size_t i = below; i-- > 0;) *edge++ = added[0][i];
    for (uint64_t i = 0; i <= bins->bins; i++) *edge++ = axis_edge(bins, i);
    for (size_t i = 0; i < above; i++) *edge++ = added[1][i];
    return true;
}

/* Only in three dimensions does distance alone carry heat away for good. */
static void mark_endless(HeatGrid *grid) {
    const Box *tissue = &grid->space.tissue;
    for (size_t i = 0; i < 3; i++)
        if (isfinite(tissue->high[i] - tissue->low[i])) return;
    for (size_t i = 0; i < 6; i++)
        if (isinf(bound_of(&grid->space, i % 3, i / 3))) grid->ends[i] = END_ENDLESS;
}

static bool check_walls(const Space *space, TurbidError *error) {
    for (size_t i = 0; i < 6; i++) {
        const size_t axis = i % 3;
        if (!is_closed_wall(space->scene->geometry.walls[i])) continue;
        if (space->is_radial && axis < 2)
            return refuse(
                error,
                "heat between mirrors or periodic walls is not round, so it needs a tally on x, y and z");
        const Axis *bins = &space->axes[axis];
        const double beyond =
            i < 3 ? space->geometry.low[axis] - bins->from : bins->to - space->geometry.high[axis];
        if (beyond > 1e-6 * axis_width(bins))
            return refuse(
                error,
                "the tally's %s axis passes a mirror or a periodic wall, beyond which no light is scored",
                AXIS_NAMES[AXIS_X + axis]);
    }
    return true;
}

bool heat_grid_create(HeatGrid *grid, const Space *space, double metre, double duration, TurbidError *error) {
    *grid = (HeatGrid){*space, .metre = metre};
    TRY(check_walls(space, error));
    const double reach = reach_of(grid, duration) / metre;
    for (size_t axis = 0; axis < 3; axis++)
        if (!make_axis(grid, axis, reach)) return fail(error, "out of memory");
    if (isinf(duration)) mark_endless(grid);
    return true;
}

void heat_grid_free(HeatGrid *grid) {
    for (size_t axis = 0; axis < 3; axis++) free(grid->edges[axis]);
    *grid = (HeatGrid){0};
}

double face_area(const HeatGrid *grid, const size_t at[3], size_t axis, size_t side) {
    if (!grid->space.is_radial)
        return cell_width(grid, at, (axis + 1) % 3) * cell_width(grid, at, (axis + 2) % 3);
    const double *r = grid->edges[0] + at[0];
    if (axis == 0) return 2 * M_PI * r[side] * grid->metre * cell_width(grid, at, 2);
    return axis == 1 ? 0 : M_PI * (r[0] + r[1]) * grid->metre * cell_width(grid, at, 0);
}

size_t cell_of_bin(const HeatGrid *grid, uint64_t bin, size_t at[3]) {
    bin_indices(&grid->space, bin, at);
    for (size_t axis = 0; axis < 3; axis++) at[axis] += grid->first[axis];
    return (at[0] * grid->cells[1] + at[1]) * grid->cells[2] + at[2];
}
