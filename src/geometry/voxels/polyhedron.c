/* The inside of a closed surface of triangles, as a shape. Within a voxel, planes across the axes share out
 * many triangles, and the planes of the few that are left divide the rest. */
#include "geometry/voxels/shape.h"

#include "geometry/voxels/polygon.h"
#include "geometry/voxels/shells.h"
#include "scene/turn.h"
#include "scene/vector.h"

enum { FEW_FACETS = 6 };
/* As shares of a voxel: a facet that is so near to a plane lies in it, and one so narrow is left out. */
static const double COPLANAR = 1e-10, NARROW = 1e-7;

typedef struct {
    Shape shape;
    Shells shells;
} Polyhedron;

static bool polyhedron_holds(const Shape *shape, const double point[3], const double turned[3]) {
    (void)point;
    return shells_enclose(&((const Polyhedron *)shape)->shells, turned);
}

/* A box whose coordinates count from the lowest corner of a block. */
typedef struct {
    double ends[2][3];
} Cell;

/* The margin is in voxels. */
static Cell cell_of(const Block *block, double margin) {
    Cell cell;
    for (size_t axis = 0; axis < 3; axis++) {
        cell.ends[0][axis] = -margin * block->spacing[axis];
        cell.ends[1][axis] = 2 * block->half_size[axis] + margin * block->spacing[axis];
    }
    return cell;
}

static Plane plane_across(size_t axis, double place) {
    Plane plane = {.offset = place};
    plane.normal[axis] = 1;
    return plane;
}

static bool clip_to_cell(Facet *facet, Cell cell) {
    for (size_t side = 0; side < 6; side++) {
        const Plane plane = plane_across(side % 3, cell.ends[side / 3][side % 3]);
        if (!facet_clip(facet, &plane, side < 3 ? 1 : -1, 0, facet)) return false;
    }
    return true;
}

/* The next triangle that may touch the block, counted from its lowest corner. */
static bool next_facet(const Shells *body, BoxWalk *walk, const Block *block, Facet *facet) {
    double corner[3];
    difference(block->center, block->half_size, corner);
    const double reach = fmax(block->half_size[0], fmax(block->half_size[1], block->half_size[2]));
    const Triple center = in_tree_of(body, block->center);
    while (next_item_near(walk, center.at, (float)(1.001 * reach)))
        if (facet_of_triangle((const double(*)[3])body->triangles.corners[walk->item], corner, facet))
            return true;
    return false;
}

static Cover polyhedron_cover(const Shape *shape, const Block *block) {
    const Shells *body = &((const Polyhedron *)shape)->shells;
    BoxWalk walk = box_walk(&body->tree, body->data);
    Facet facet;
    while (next_facet(body, &walk, block, &facet)) {
        Plane plane = facet.plane;
        if (clip_to_cell(&facet, cell_of(block, snap_to_axis(plane.normal) ? -ON_FACE : TOUCHING)))
            return COVERS_PART;
    }
    return shells_enclose(body, block->center) ? COVERS_ALL : COVERS_NONE;
}

/* The work on one voxel. */
typedef struct {
    const Shells *body;
    CutWriter *writer;
    double corner[3], size;
    Link inside, outside;
} Cutting;

typedef struct {
    Facet *items;
    size_t count;
} Facets;

static Link leaf_near(const Cutting *cutting, const double place[3], const double normal[3], double height) {
    double point[3];
    for (size_t axis = 0; axis < 3; axis++)
        point[axis] = cutting->corner[axis] + place[axis] + height * normal[axis];
    return shells_enclose(cutting->body, point) ? cutting->inside : cutting->outside;
}

static void keep_facet(const Cutting *cutting, Facets *facets, const Facet *facet) {
    if (facet_breadth(facet) < NARROW * cutting->size || cutting->writer->has_failed) return;
    if (!(facets->count & (facets->count - 1))) {
        Facet *grown = reallocarray(facets->items, facets->count ? 2 * facets->count : 1, sizeof *grown);
        cutting->writer->has_failed = !grown;
        if (!grown) return;
        facets->items = grown;
    }
    facets->items[facets->count++] = *facet;
}

/* Shares out the facets between the plane's two sides, and frees them. */
static void divide(const Cutting *cutting, Facets facets, const Plane *plane, Facets sides[2]) {
    sides[0] = sides[1] = (Facets){0};
    Facet part;
    for (size_t i = 0; i < 2 * facets.count; i++)
        if (facet_clip(&facets.items[i / 2], plane, i % 2 ? 1 : -1, COPLANAR * cutting->size, &part))
            keep_facet(cutting, &sides[i % 2], &part);
    free(facets.items);
}

static Link join(const Cutting *cutting, const Plane *plane, const Link sides[2]) {
    const double *normal = plane->normal;
    return add_plane(cutting->writer, LINK_PLANE,
                     (CutPlane){{sides[0], sides[1]},
                                {(float)normal[0], (float)normal[1], (float)normal[2]},
                                (float)plane->offset});
}

/* A side that has no facet left is all like the point just off the dividing facet. */
// NOLINTNEXTLINE(misc-no-recursion): each call has fewer facets
static Link divide_by_facets(const Cutting *cutting, Facets facets) {
    size_t broadest = 0;
    double breadth = 0, center[3];
    for (size_t i = 0; i < facets.count; i++) {
        const double own = facet_breadth(&facets.items[i]);
        if (own > breadth) broadest = i;
        breadth = fmax(breadth, own);
    }
    const Plane plane = facets.items[broadest].plane;
    facet_center(&facets.items[broadest], center);
    facets.items[broadest] = facets.items[--facets.count];
    Facets parts[2];
    divide(cutting, facets, &plane, parts);
    const double off = fmin(10 * NARROW * cutting->size, breadth / 50);
    Link sides[2];
    for (size_t i = 0; i < 2; i++)
        sides[i] = parts[i].count ? divide_by_facets(cutting, parts[i])
                                  : leaf_near(cutting, center, plane.normal, i ? off : -off);
    return join(cutting, &plane, sides);
}

/* The plane across an axis that shares out the facets best, near the middle of their span. Returns the sum of
 * the squares of the sides' counts. */
static double best_plane_across(Facets facets, Plane *best) {
    double least = INFINITY;
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY, counts[2] = {0};
        for (const Facet *facet = facets.items; facet < facets.items + facets.count; facet++)
            for (uint32_t i = 0; i < facet->count; i++) {
                low = fmin(low, facet->corners[i][axis]);
                high = fmax(high, facet->corners[i][axis]);
            }
        const double place = low + 0.4987123 * (high - low); /* off the middle, where facets often lie */
        for (const Facet *facet = facets.items; facet < facets.items + facets.count; facet++) {
            bool reaches[2] = {false, false};
            for (uint32_t i = 0; i < facet->count; i++) {
                reaches[0] |= facet->corners[i][axis] <= place;
                reaches[1] |= facet->corners[i][axis] >= place;
            }
            for (size_t side = 0; side < 2; side++) counts[side] += reaches[side];
        }
        const double cost = counts[0] * counts[0] + counts[1] * counts[1];
        if (cost < least) *best = plane_across(axis, place);
        least = fmin(least, cost);
    }
    return least;
}

// NOLINTNEXTLINE(misc-no-recursion): each call has fewer facets
static Link divide_cell(const Cutting *cutting, Facets facets, Cell cell) {
    if (!facets.count) {
        double size[3];
        difference(cell.ends[1], cell.ends[0], size);
        return leaf_near(cutting, cell.ends[0], size, 0.5);
    }
    Plane plane = {0};
    const double count = (double)facets.count;
    if (facets.count <= FEW_FACETS || best_plane_across(facets, &plane) > 0.95 * count * count)
        return divide_by_facets(cutting, facets);
    Facets parts[2];
    divide(cutting, facets, &plane, parts);
    Link sides[2];
    for (size_t i = 0; i < 2; i++) {
        Cell half = cell;
        for (size_t axis = 0; axis < 3; axis++)
            if (plane.normal[axis] != 0) half.ends[1 - i][axis] = plane.offset;
        sides[i] = divide_cell(cutting, parts[i], half);
    }
    return join(cutting, &plane, sides);
}

static Link polyhedron_cut(const Shape *shape, CutWriter *writer, const Block *voxel, Link inside,
                           Link outside) {
    const Shells *body = &((const Polyhedron *)shape)->shells;
    Cutting cutting = {body, writer, .inside = inside, .outside = outside};
    cutting.size = fmin(voxel->spacing[0], fmin(voxel->spacing[1], voxel->spacing[2]));
    difference(voxel->center, voxel->half_size, cutting.corner);
    const Cell cell = cell_of(voxel, TOUCHING);
    BoxWalk walk = box_walk(&body->tree, body->data);
    Facets facets = {0};
    Facet facet;
    while (next_facet(body, &walk, voxel, &facet))
        if (clip_to_cell(&facet, cell)) keep_facet(&cutting, &facets, &facet);
    return divide_cell(&cutting, facets, cell);
}

static void free_polyhedron(Shape *shape) {
    shells_free(&((Polyhedron *)shape)->shells);
    free(shape);
}

Shape *polyhedron_shape(const Geometry *geometry, const Solid *solid, Triangles *triangles) {
    const Turn turn = frame_turn(geometry);
    for (uint64_t i = 0; i < 3 * triangles->count; i++) {
        double *corner = triangles->corners[i / 3][i % 3];
        for (size_t axis = 0; axis < 3; axis++)
            corner[axis] = solid->scale * corner[axis] + solid->offset[axis];
        turn_to_array(&turn, corner);
    }
    Shells shells = {.triangles = *triangles};
    Polyhedron *body = shells_prepare(&shells) ? malloc(sizeof *body) : NULL;
    if (!body) {
        shells_free(&shells);
        return NULL;
    }
    *body =
        (Polyhedron){{polyhedron_cover, polyhedron_cut, polyhedron_holds, .free = free_polyhedron}, shells};
    return &body->shape;
}
