/* The inside of a closed surface of triangles: the points from which a ray crosses it an odd number of times.
 * Within a voxel, planes across the axes share out many triangles, and the planes of the few that are left
 * divide the rest. */
#include "geometry/voxels/shape.h"

#include "geometry/common/box_walk.h"
#include "geometry/voxels/polygon.h"
#include "scene/turn.h"
#include "scene/vector.h"

enum { TRIANGLES_IN_LEAF = 4, FEW_FACETS = 6 };
/* As shares of a voxel: a facet that is so near to a plane lies in it, and one so narrow is left out. */
static const double COPLANAR = 1e-10, NARROW = 1e-7;
/* The frame of the rays, which is askew so that they meet no edge. It need not be square. */
static const double RAY_AXES[3][3] = {{1, 0, -0.30901699437494745},
                                      {0, 1, -0.41421356237309515},
                                      {0.30901699437494745, 0.41421356237309515, 1}};

typedef struct {
    Shape shape;
    Triangles triangles;
    double center[3], margin; /* of the tree's boxes */
    BoxTree tree;
    char *data;
} Polyhedron;

static Triple in_tree(const Polyhedron *body, const double point[3]) {
    double offset[3];
    difference(point, body->center, offset);
    return (Triple){{(float)offset[0], (float)offset[1], (float)offset[2]}};
}

static bool is_crossed(const double corners[3][3], const double point[3]) {
    double seen[3][3], weights[3], height = 0;
    for (size_t i = 0; i < 3; i++) {
        double offset[3];
        difference(corners[i], point, offset);
        for (size_t axis = 0; axis < 3; axis++) seen[i][axis] = dot_product(RAY_AXES[axis], offset);
    }
    for (size_t i = 0; i < 3; i++) {
        const double *a = seen[(i + 1) % 3], *b = seen[(i + 2) % 3];
        weights[i] = a[0] * b[1] - a[1] * b[0];
        height += weights[i] * seen[i][2];
    }
    return (weights[0] > 0 && weights[1] > 0 && weights[2] > 0 && height > 0) ||
           (weights[0] < 0 && weights[1] < 0 && weights[2] < 0 && height < 0);
}

static bool is_inside(const Polyhedron *body, const double point[3]) {
    const float direction[3] = {(float)RAY_AXES[2][0], (float)RAY_AXES[2][1], 1};
    const Triple from = in_tree(body, point);
    BoxWalk walk = box_walk(&body->tree, body->data);
    for (size_t axis = 0; axis < 3; axis++)
        if (from.at[axis] < walk.boxes[1].low[axis] || from.at[axis] > walk.boxes[1].high[axis]) return false;
    const Stretch stretch = stretch_of(from.at, direction, 0, INFINITY);
    bool is_odd = false;
    while (next_item_along(&walk, &stretch))
        is_odd ^= is_crossed((const double(*)[3])body->triangles.corners[walk.item], point);
    return is_odd;
}

static bool polyhedron_holds(const Shape *shape, const double point[3], const double turned[3]) {
    (void)point;
    return is_inside((const Polyhedron *)shape, turned);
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
static bool next_facet(const Polyhedron *body, BoxWalk *walk, const Block *block, Facet *facet) {
    double corner[3];
    difference(block->center, block->half_size, corner);
    const double reach = fmax(block->half_size[0], fmax(block->half_size[1], block->half_size[2]));
    const Triple center = in_tree(body, block->center);
    while (next_item_near(walk, center.at, (float)(1.001 * reach)))
        if (facet_of_triangle((const double(*)[3])body->triangles.corners[walk->item], corner, facet))
            return true;
    return false;
}

static Cover polyhedron_cover(const Shape *shape, const Block *block) {
    const Polyhedron *body = (const Polyhedron *)shape;
    BoxWalk walk = box_walk(&body->tree, body->data);
    Facet facet;
    while (next_facet(body, &walk, block, &facet)) {
        Plane plane = facet.plane;
        if (clip_to_cell(&facet, cell_of(block, snap_to_axis(plane.normal) ? -ON_FACE : TOUCHING)))
            return COVERS_PART;
    }
    return is_inside(body, block->center) ? COVERS_ALL : COVERS_NONE;
}

/* The work on one voxel. */
typedef struct {
    const Polyhedron *body;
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
    return is_inside(cutting->body, point) ? cutting->inside : cutting->outside;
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
    const Polyhedron *body = (const Polyhedron *)shape;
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

static Bounds triangle_bounds(const void *context, uint32_t item) {
    const Polyhedron *body = context;
    double(*corners)[3] = body->triangles.corners[item];
    return bounds_of_points((const double *const[]){corners[0], corners[1], corners[2]}, 3, body->center,
                            body->margin);
}

static void place_triangles(Polyhedron *body, const Geometry *geometry, const Solid *solid) {
    const Turn turn = frame_turn(geometry);
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (uint64_t i = 0; i < 3 * body->triangles.count; i++) {
        double *corner = body->triangles.corners[i / 3][i % 3];
        for (size_t axis = 0; axis < 3; axis++)
            corner[axis] = solid->scale * corner[axis] + solid->offset[axis];
        turn_to_array(&turn, corner);
        for (size_t axis = 0; axis < 3; axis++) {
            low[axis] = fmin(low[axis], corner[axis]);
            high[axis] = fmax(high[axis], corner[axis]);
        }
    }
    for (size_t axis = 0; axis < 3; axis++) {
        body->center[axis] = (low[axis] + high[axis]) / 2;
        body->margin += 0x1p-19 * (high[axis] - low[axis]);
    }
}

static void free_polyhedron(Shape *shape) {
    Polyhedron *body = (Polyhedron *)shape;
    free(body->triangles.corners);
    free(body->data);
    free(body);
}

Shape *polyhedron_shape(const Geometry *geometry, const Solid *solid, Triangles *triangles) {
    Polyhedron *body = malloc(sizeof *body);
    if (!body) {
        free(triangles->corners);
        return NULL;
    }
    *body = (Polyhedron){{polyhedron_cover, polyhedron_cut, polyhedron_holds, free_polyhedron},
                         .triangles = *triangles};
    place_triangles(body, geometry, solid);
    Offset bytes = 0;
    body->tree = box_tree_layout((uint32_t)triangles->count, TRIANGLES_IN_LEAF, &bytes);
    body->data = malloc(bytes);
    for (uint32_t i = 0; body->data && i < triangles->count; i++)
        ((uint32_t *)(void *)(body->data + body->tree.items))[i] = i;
    if (body->data && box_tree_build(&body->tree, body->data, triangle_bounds, body)) return &body->shape;
    free_polyhedron(&body->shape);
    return NULL;
}
