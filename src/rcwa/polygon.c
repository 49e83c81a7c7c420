#include "rcwa/polygon.h"

#include <math.h>

/* Boxes that are closer than this share of their distance touch, but for rounding. */
static const double TOUCHING = 1e-9;

/* Each of a patch's 9 nearest copies cuts once, which adds a vertex at most. Rounding may add more, and
 * cut_off drops those that find no room. */
size_t polygon_room(size_t patch_count) { return 4 + 18 * patch_count; }

Vertex patch_half_size(const Harmonics *harmonics, const Patch *patch) {
    return (Vertex){patch->size[0] / harmonics->step[0] / 2, patch->size[1] / harmonics->step[1] / 2};
}

static double dot(Vertex a, Vertex b) { return a.x * b.x + a.y * b.y; }

/* Keeps the points p with p . normal <= limit. */
static void cut_off(Polygon *polygon, size_t room, Vertex normal, double limit) {
    Vertex *kept = polygon->spare;
    size_t count = 0;
    for (size_t i = 0; i < polygon->count && count + 2 <= room; i++) {
        const Vertex a = polygon->vertices[i], b = polygon->vertices[(i + 1) % polygon->count];
        const double here = dot(a, normal) - limit, next = dot(b, normal) - limit;
        if (here <= 0) kept[count++] = a;
        if (here * next >= 0) continue;
        const double share = here / (here - next);
        kept[count++] = (Vertex){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
    }
    *polygon = (Polygon){kept, polygon->vertices, count};
}

/* All that lies within `radius` of a box: a disk has no box, and a rectangle no radius. */
typedef struct {
    Vertex half;
    double radius;
} Outline;

static Outline outline_of(const Harmonics *harmonics, const Patch *patch) {
    const Vertex half = patch_half_size(harmonics, patch);
    return patch->is_round ? (Outline){.radius = half.x} : (Outline){.half = half};
}

static double extent_along(Outline outline, Vertex unit) {
    return outline.half.x * fabs(unit.x) + outline.half.y * fabs(unit.y) + outline.radius;
}

/* The direction of the shortest way between two boxes, given their gaps on each axis. */
static Vertex shortest_way(Vertex apart, Vertex gap) {
    const double rounding = TOUCHING * hypot(apart.x, apart.y);
    Vertex way = {fmax(gap.x, 0), fmax(gap.y, 0)};
    if (fmax(gap.x, gap.y) <= rounding)
        way = (Vertex){gap.x >= fmin(gap.y, -rounding), gap.y >= fmin(gap.x, -rounding)};
    const double length = hypot(way.x, way.y);
    return (Vertex){copysign(way.x, apart.x) / length, copysign(way.y, apart.y) / length};
}

static void cut_midway(const Harmonics *harmonics, const Patch *patch, const Patch *other, Vertex apart,
                       size_t room, Polygon *polygon) {
    const Outline own = outline_of(harmonics, patch), far = outline_of(harmonics, other);
    double gap[] = {fabs(apart.x) - own.half.x - far.half.x, fabs(apart.y) - own.half.y - far.half.y};
    /* A rectangle as long as the cell is a line, which has no ends. */
    for (size_t axis = 0; axis < 2; axis++)
        if ((!patch->is_round && patch->size[axis] == 1) || (!other->is_round && other->size[axis] == 1))
            gap[axis] = -INFINITY;
    const Vertex normal = shortest_way(apart, (Vertex){gap[0], gap[1]});
    cut_off(polygon, room, normal,
            (extent_along(own, normal) + dot(apart, normal) - extent_along(far, normal)) / 2);
}

void polygon_around(const Harmonics *harmonics, const Pattern *pattern, const Patch *patch,
                    Polygon *polygon) {
    const Vertex cell = {1 / harmonics->step[0], 1 / harmonics->step[1]};
    polygon->count = 4;
    for (size_t i = 0; i < 4; i++)
        polygon->vertices[i] = (Vertex){(i % 3 ? 0.5 : -0.5) * cell.x, (i / 2 ? 0.5 : -0.5) * cell.y};
    for (const Patch *other = pattern->patches; other < pattern->patches + pattern->patch_count; other++) {
        if (other == patch) continue;
        const double x = remainder(other->center[0] - patch->center[0], 1),
                     y = remainder(other->center[1] - patch->center[1], 1);
        for (int32_t m = -1; m <= 1; m++)
            for (int32_t n = -1; n <= 1; n++)
                /* The polygons of copies that are more than a period away cannot meet this one. */
                if (fmax(fabs(x + m), fabs(y + n)) < 1 + TOUCHING)
                    cut_midway(harmonics, patch, other, (Vertex){(x + m) * cell.x, (y + n) * cell.y},
                               polygon_room(pattern->patch_count), polygon);
    }
}
