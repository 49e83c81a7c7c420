/* Boxes, slabs, cylinders, spheres and ellipsoids: each is what lies within a few planes and one quadric. */
#include "geometry/voxels/shape.h"

#include "scene/source.h"
#include "scene/turn.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

/* Inside, normal . point < offset. */
typedef struct {
    double normal[3], offset;
    bool is_across_axis;
} Side;

/* Inside, the squares of (axes[i] . (point - center)) / radii[i] sum to less than 1. */
typedef struct {
    size_t axis_count; /* 3, or 2 for a cylinder, or 0 if there is no quadric */
    double center[3], axes[3][3], radii[3];
} Round;

typedef struct {
    Shape shape;
    const Solid *solid;
    const double *spacing;
    Side sides[6];
    size_t side_count;
    Round round;
} Convex;

static bool convex_holds(const Shape *shape, const double point[3], const double turned[3]) {
    (void)turned;
    const Solid *solid = ((const Convex *)shape)->solid;
    double offset[3], axis[3];
    difference(point,
               solid->type == SOLID_SPHERE || solid->type == SOLID_ELLIPSOID ? solid->center : solid->from,
               offset);
    switch (solid->type) {
    case SOLID_SPHERE: return dot_product(offset, offset) < solid->radius * solid->radius;
    case SOLID_ELLIPSOID:
        for (size_t i = 0; i < 3; i++) offset[i] /= solid->radii[i];
        return dot_product(offset, offset) < 1;
    case SOLID_SLAB: {
        const double height =
            dot_product(point, solid->normal) / sqrt(dot_product(solid->normal, solid->normal));
        return height >= solid->from[0] && height < solid->to[0];
    }
    case SOLID_BOX:
        return offset[0] >= 0 && offset[1] >= 0 && offset[2] >= 0 && point[0] < solid->to[0] &&
               point[1] < solid->to[1] && point[2] < solid->to[2];
    default: difference(solid->to, solid->from, axis);
    }
    const double along = dot_product(offset, axis), square = dot_product(axis, axis);
    return along >= 0 && along <= square &&
           dot_product(offset, offset) * square - along * along <= solid->radius * solid->radius * square;
}

/* How far the block reaches from its centre along a vector, with a margin in voxels. */
static double reach_along(const Block *block, const double along[3], double margin) {
    double reach = 0;
    for (size_t axis = 0; axis < 3; axis++)
        reach += fabs(along[axis]) * (block->half_size[axis] + margin * block->spacing[axis]);
    return reach;
}

static Cover side_cover(const Side *side, const Block *block) {
    const double height = dot_product(side->normal, block->center) - side->offset,
                 reach = reach_along(block, side->normal, side->is_across_axis ? -ON_FACE : TOUCHING);
    return height >= reach ? COVERS_NONE : height <= -reach ? COVERS_ALL : COVERS_PART;
}

/* The point in the frame where the quadric is the unit sphere. */
static void to_unit_sphere(const Round *round, const double point[3], double scaled[3]) {
    double offset[3];
    difference(point, round->center, offset);
    for (size_t i = 0; i < 3; i++)
        scaled[i] = i < round->axis_count ? dot_product(round->axes[i], offset) / round->radii[i] : 0;
}

/* A convex body holds a block whose corners it holds. It misses one that lies beyond a tangent plane. */
static Cover round_cover(const Round *round, const Block *block) {
    if (!round->axis_count) return COVERS_ALL;
    double middle[3], gradient[3] = {0};
    to_unit_sphere(round, block->center, middle);
    const double radius = sqrt(dot_product(middle, middle));
    for (size_t i = 0; i < round->axis_count; i++) {
        if (fabs(middle[i]) - reach_along(block, round->axes[i], TOUCHING) / round->radii[i] > 1)
            return COVERS_NONE;
        for (size_t axis = 0; axis < 3; axis++)
            gradient[axis] += middle[i] * round->axes[i][axis] / round->radii[i];
    }
    if (radius >= 1)
        return radius - reach_along(block, gradient, TOUCHING) / radius > 1 ? COVERS_NONE : COVERS_PART;
    for (uint32_t corner = 0; corner < 8; corner++) {
        double point[3];
        for (size_t axis = 0; axis < 3; axis++)
            point[axis] =
                block->center[axis] +
                (corner >> axis & 1 ? 1 : -1) * (block->half_size[axis] + TOUCHING * block->spacing[axis]);
        to_unit_sphere(round, point, point);
        if (dot_product(point, point) >= 1) return COVERS_PART;
    }
    return COVERS_ALL;
}

static Cover convex_cover(const Shape *shape, const Block *block) {
    const Convex *convex = (const Convex *)shape;
    Cover least = round_cover(&convex->round, block);
    for (size_t i = 0; i < convex->side_count && least != COVERS_NONE; i++) {
        const Cover own = side_cover(&convex->sides[i], block);
        least = own < least ? own : least;
    }
    return least;
}

/* The quadric is expanded about a point in or near the voxel, so that single precision is enough whatever its
 * size. Along each axis whose middle lies near, that point is on the middle. */
static CutQuadric quadric_in_voxel(const Round *round, const Block *voxel) {
    CutQuadric quadric = {0};
    double offset[3], origin[3], normal[3] = {0}, height = -1, least_radius = INFINITY;
    difference(voxel->center, round->center, offset);
    memcpy(origin, voxel->half_size, sizeof origin);
    for (size_t i = 0; i < round->axis_count; i++) least_radius = fmin(least_radius, round->radii[i]);
    const double scale = least_radius / 2;
    for (size_t i = 0; i < round->axis_count; i++) {
        const double *along = round->axes[i], radius = round->radii[i], place = dot_product(along, offset);
        const double kept = fabs(place) > 2 * reach_along(voxel, along, 0) ? place : 0;
        height += kept * kept / (radius * radius);
        for (size_t axis = 0; axis < 3; axis++) {
            origin[axis] += (kept - place) * along[axis];
            normal[axis] += 2 * kept * along[axis] / (radius * radius);
            quadric.rows[i][axis] = (float)(sqrt(scale) * along[axis] / radius);
        }
    }
    for (size_t axis = 0; axis < 3; axis++) {
        quadric.origin[axis] = (float)origin[axis];
        quadric.linear.normal[axis] = (float)(scale * normal[axis]);
    }
    quadric.linear.offset = (float)(-scale * height);
    return quadric;
}

static Link convex_cut(const Shape *shape, CutWriter *writer, const Block *voxel, Link inside, Link outside) {
    const Convex *convex = (const Convex *)shape;
    double corner[3];
    difference(voxel->center, voxel->half_size, corner);
    if (round_cover(&convex->round, voxel) == COVERS_PART) {
        CutQuadric quadric = quadric_in_voxel(&convex->round, voxel);
        quadric.linear.sides[0] = inside;
        quadric.linear.sides[1] = outside;
        inside = add_quadric(writer, quadric);
    }
    for (const Side *side = convex->sides; side < convex->sides + convex->side_count; side++) {
        if (side_cover(side, voxel) != COVERS_PART) continue;
        const double *normal = side->normal;
        inside = add_plane(writer, LINK_PLANE,
                           (CutPlane){{inside, outside},
                                      {(float)normal[0], (float)normal[1], (float)normal[2]},
                                      (float)(side->offset - dot_product(normal, corner))});
    }
    return inside;
}

static void check_width(Convex *convex, const double along[3], double width) {
    convex->shape.is_too_thin |= width < reach_along(&(Block){.spacing = convex->spacing}, along, THINNEST);
}

/* The two planes at these distances along a unit vector of the array's frame. */
static void add_sides(Convex *convex, const double along[3], double from, double to) {
    check_width(convex, along, to - from);
    for (int32_t sign = -1; sign <= 1; sign += 2) {
        Side side = {{sign * along[0], sign * along[1], sign * along[2]}, .offset = sign < 0 ? -from : to};
        side.is_across_axis = snap_to_axis(side.normal);
        if (isfinite(side.offset)) convex->sides[convex->side_count++] = side;
    }
}

static void turned_unit(const Turn *turn, const double vector[3], double unit[3]) {
    unit_vector(vector, unit);
    turn_to_array(turn, unit);
}

static void add_cylinder(Convex *convex, const Turn *turn) {
    const Solid *solid = convex->solid;
    Round *round = &convex->round;
    double length[3], *along = round->axes[2], least[3] = {0};
    difference(solid->to, solid->from, length);
    turned_unit(turn, length, along);
    memcpy(round->center, solid->from, sizeof round->center);
    turn_to_array(turn, round->center);
    const double start = dot_product(along, round->center);
    add_sides(convex, along, start, start + sqrt(dot_product(length, length)));
    least[fabs(along[0]) > 0.7] = 1;
    cross_product(along, least, round->axes[0]);
    unit_vector(round->axes[0], round->axes[0]);
    cross_product(along, round->axes[0], round->axes[1]);
    round->radii[0] = round->radii[1] = solid->radius;
    round->axis_count = 2;
}

static void free_convex(Shape *shape) { free(shape); }

Shape *convex_shape(const Geometry *geometry, const Solid *solid) {
    Convex *convex = malloc(sizeof *convex);
    if (!convex) return NULL;
    *convex = (Convex){{convex_cover, convex_cut, convex_holds, .free = free_convex},
                       .solid = solid,
                       .spacing = geometry->spacing};
    const Turn turn = frame_turn(geometry);
    Round *round = &convex->round;
    double along[3];
    for (size_t i = 0; i < 3; i++) turned_unit(&turn, NO_TURN.axes[i], round->axes[i]);
    if (solid->type == SOLID_CYLINDER) {
        add_cylinder(convex, &turn);
    } else if (solid->type == SOLID_SLAB) {
        turned_unit(&turn, solid->normal, along);
        add_sides(convex, along, solid->from[0], solid->to[0]);
    } else if (solid->type == SOLID_BOX) {
        for (size_t i = 0; i < 3; i++) add_sides(convex, round->axes[i], solid->from[i], solid->to[i]);
    } else {
        round->axis_count = 3;
        memcpy(round->center, solid->center, sizeof round->center);
        turn_to_array(&turn, round->center);
        for (size_t i = 0; i < 3; i++)
            round->radii[i] = solid->type == SOLID_SPHERE ? solid->radius : solid->radii[i];
    }
    for (size_t i = 0; i < round->axis_count; i++) check_width(convex, round->axes[i], 2 * round->radii[i]);
    return &convex->shape;
}
