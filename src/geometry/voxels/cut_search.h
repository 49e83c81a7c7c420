/* Points and rays in the tree of a cut voxel, for one lane or for the host. See scene/cuts.h.
 *
 * A ray knows its region, and that counts for more than its position. Rounding may leave it just on the wrong
 * side of a surface, and so may the small step between the fitted planes of two voxels. If it heads back, it
 * has crossed nothing; otherwise it meets that surface at once. */
#ifndef TURBID_GEOMETRY_VOXELS_CUT_SEARCH_H
#define TURBID_GEOMETRY_VOXELS_CUT_SEARCH_H

#include "lanes/math.h"
#include "scene/cuts.h"

#include <math.h>

/* Lengths, as shares of the voxel's width across a surface. */
#define CUT_CLEARANCE 0x1p-21f /* above the rounding error of a height */
#define CUT_SLACK 0x1p-17f     /* how far a ray may be on the wrong side of an exact surface, */
#define FITTED_SLACK 0.15f     /* and of a fitted one */
/* The longest stretch of a grazing ray that lies within the clearance. */
#define LONGEST_LEAD 0x1p-11f

typedef struct {
    const uint32_t *words;
    const float *spacing;
    Link root;
} CutTree;

#define CUT_RECORD(Type, words, link) ((const Type *)(const void *)((words) + LINK_VALUE(link)))

INLINE uint32_t leaf_tissue(const uint32_t *words, Link leaf) {
    return LINK_KIND(leaf) == LINK_TISSUE ? leaf : CUT_RECORD(CutOptics, words, leaf)->tissue;
}

INLINE float width_across(const float spacing[3], const float normal[3]) {
    return fabsf(normal[0]) * spacing[0] + fabsf(normal[1]) * spacing[1] + fabsf(normal[2]) * spacing[2];
}

INLINE float slack_of(Link node, float width) {
    return width * (LINK_KIND(node) == LINK_FITTED ? FITTED_SLACK : CUT_SLACK);
}

INLINE Triple times_rows(const CutQuadric *quadric, const float a[3]) {
    return (Triple){{dot_of(quadric->rows[0], a), dot_of(quadric->rows[1], a), dot_of(quadric->rows[2], a)}};
}

/* The distances along a ray between which a node's height is negative. */
typedef struct {
    float from, to;
} Chord;

INLINE Chord chord_of_line(float height, float rise) {
    if (rise == 0) return (Chord){height < 0 ? -INFINITY : INFINITY, INFINITY};
    const float root = -height / rise;
    return rise > 0 ? (Chord){-INFINITY, root} : (Chord){root, INFINITY};
}

/* With u = M q and v = M direction, the height is a t^2 + 2 b t + c. Lagrange's identity,
 * (u . v)^2 - u^2 v^2 = -(u x v)^2, keeps the discriminant's digits for a shape far smaller than the voxel.
 */
INLINE Chord chord_of_quadric(const CutQuadric *quadric, Triple point, Triple direction) {
    const Triple q = moved(point, quadric->origin, -1), u = times_rows(quadric, q.at),
                 v = times_rows(quadric, direction.at);
    const float height = dot_of(quadric->linear.normal, q.at) - quadric->linear.offset,
                half_rise = dot_of(quadric->linear.normal, direction.at) / 2, mixed = dot_of(u.at, v.at);
    const float a = dot_of(v.at, v.at), b = mixed + half_rise, c = dot_of(u.at, u.at) + height;
    if (a == 0) return chord_of_line(c, 2 * b);
    Triple cross;
    EACH_AXIS(i) cross.at[i] = u.at[(i + 1) % 3] * v.at[(i + 2) % 3] - u.at[(i + 2) % 3] * v.at[(i + 1) % 3];
    const float discriminant = half_rise * (2 * mixed + half_rise) - a * height - dot_of(cross.at, cross.at);
    if (!(discriminant > 0)) return (Chord){INFINITY, INFINITY};
    const float far = b > 0 ? -b - sqrtf(discriminant) : sqrtf(discriminant) - b;
    return b > 0 ? (Chord){far / a, c / far} : (Chord){c / far, far / a};
}

INLINE Chord chord_of(const uint32_t *words, Link node, Triple point, Triple direction) {
    if (LINK_KIND(node) == LINK_QUADRIC)
        return chord_of_quadric(CUT_RECORD(CutQuadric, words, node), point, direction);
    const CutPlane *plane = CUT_RECORD(CutPlane, words, node);
    return chord_of_line(dot_of(plane->normal, point.at) - plane->offset,
                         dot_of(plane->normal, direction.at));
}

/* A node's surface near a point. */
typedef struct {
    Triple normal;  /* a unit vector, towards positive heights */
    float distance; /* of the point from the surface, along that */
} Tangent;

INLINE Tangent tangent_of(const uint32_t *words, Link node, Triple point) {
    const CutPlane *plane = CUT_RECORD(CutPlane, words, node);
    Triple gradient = {{plane->normal[0], plane->normal[1], plane->normal[2]}};
    if (LINK_KIND(node) != LINK_QUADRIC)
        return (Tangent){gradient, dot_of(plane->normal, point.at) - plane->offset};
    const CutQuadric *quadric = CUT_RECORD(CutQuadric, words, node);
    const Triple q = moved(point, quadric->origin, -1), u = times_rows(quadric, q.at);
    const float height = dot_of(u.at, u.at) + (dot_of(plane->normal, q.at) - plane->offset);
    EACH_AXIS(i) gradient = moved(gradient, quadric->rows[i], 2 * u.at[i]);
    const float slope = sqrtf(dot_of(gradient.at, gradient.at));
    if (!(slope > 0)) return (Tangent){{{0, 0, 1}}, -INFINITY};
    EACH_AXIS(axis) gradient.at[axis] /= slope;
    return (Tangent){gradient, height / slope};
}

/* The leaf that a ray is in from a distance on, and where it next crosses a node above that leaf. */
typedef struct {
    Link leaf, node;
    float end;
} Descent;

INLINE Descent descend(CutTree tree, Triple point, Triple direction, float distance) {
    Descent descent = {tree.root, 0, INFINITY};
    while (!IS_LEAF(descent.leaf)) {
        const Link node = descent.leaf;
        const Chord chord = chord_of(tree.words, node, point, direction);
        const bool is_before = distance < chord.from, is_within = !is_before && distance < chord.to;
        const float end = is_before ? chord.from : is_within ? chord.to : INFINITY;
        if (end < descent.end) descent = (Descent){node, node, end};
        descent.leaf = CUT_RECORD(CutPlane, tree.words, node)->sides[!is_within];
    }
    return descent;
}

NOINLINE Link leaf_at(CutTree tree, Triple point, Triple direction, float distance) {
    return descend(tree, point, direction, distance).leaf;
}

/* Of the nodes above a point's leaf, the one whose slack holds it best; 0 if it is beyond the slack of all.
 */
INLINE Link nearest_node(CutTree tree, Triple point, Triple direction) {
    Link nearest = 0;
    float least = 1;
    for (Link node = tree.root; !IS_LEAF(node);) {
        const Tangent tangent = tangent_of(tree.words, node, point);
        const float share =
            fabsf(tangent.distance) / slack_of(node, width_across(tree.spacing, tangent.normal.at));
        if (share < least) nearest = node;
        least = share < least ? share : least;
        const Chord chord = chord_of(tree.words, node, point, direction);
        node = CUT_RECORD(CutPlane, tree.words, node)->sides[!(chord.from <= 0 && 0 < chord.to)];
    }
    return nearest;
}

/* Where a ray leaves its leaf. It stops just short of the surface, and goes on from just past it. */
typedef struct {
    float before, after; /* both INFINITY if it does not */
    Triple normal;       /* the way that the ray goes */
    Link node;           /* 0 if the ray is not in its region at all; its normal is then its direction */
    uint32_t region;     /* beyond */
} Crossing;

INLINE Crossing crossing_of(CutTree tree, Link node, Triple point, Triple direction, float distance) {
    Triple normal = tangent_of(tree.words, node, moved(point, direction.at, distance)).normal;
    const float cosine = dot_of(normal.at, direction.at), width = width_across(tree.spacing, normal.at);
    EACH_AXIS(axis) normal.at[axis] = cosine < 0 ? -normal.at[axis] : normal.at[axis];
    const float slant = CUT_CLEARANCE / fabsf(cosine),
                lead = width * (slant < LONGEST_LEAD ? slant : LONGEST_LEAD);
    return (Crossing){distance > lead ? distance - lead : 0, distance + lead, normal, node, 0};
}

/* For a ray that does not start in a leaf of its region: the crossing that settles whether it is in that. */
NOINLINE Crossing regain_region(CutTree tree, Triple point, Triple direction, uint32_t region) {
    const Crossing none = {0, 0, direction, 0, 0};
    const Link node = nearest_node(tree, point, direction);
    if (!node) return none;
    const Tangent tangent = tangent_of(tree.words, node, point);
    const Chord chord = chord_of(tree.words, node, point, direction);
    const bool is_within = chord.from <= 0 && 0 < chord.to;
    const float back =
        (is_within ? 4.0f : -4.0f) * CUT_CLEARANCE * width_across(tree.spacing, tangent.normal.at);
    const Triple across = moved(point, tangent.normal.at, back - tangent.distance);
    if (leaf_tissue(tree.words, leaf_at(tree, across, direction, 0)) != region) return none;
    if (dot_of(tangent.normal.at, direction.at) * back < 0)
        return crossing_of(tree, node, point, direction, 0);
    const float distance = is_within ? chord.to : chord.from;
    if (distance < INFINITY && distance >= 0) return crossing_of(tree, node, point, direction, distance);
    /* It runs along a plane, or has just missed a curved surface. */
    return LINK_KIND(node) == LINK_QUADRIC ? none : (Crossing){INFINITY, INFINITY, direction, node, region};
}

/* The first crossing that stops the ray within `length`. */
NOINLINE Crossing first_crossing(CutTree tree, Triple point, Triple direction, uint32_t region,
                                 float length) {
    const Crossing nowhere = {INFINITY, INFINITY, direction, tree.root, region};
    Descent descent = descend(tree, point, direction, 0);
    if (leaf_tissue(tree.words, descent.leaf) != region) {
        Crossing crossing = regain_region(tree, point, direction, region);
        if (crossing.node && !(crossing.before < length)) return nowhere;
        descent = descend(tree, point, direction, crossing.after);
        crossing.region = leaf_tissue(tree.words, descent.leaf);
        if (crossing.region != region) return crossing;
    }
    const Link own = descent.leaf;
    const float reach = length + LONGEST_LEAD * (tree.spacing[0] + tree.spacing[1] + tree.spacing[2]);
    while (descent.end < reach) {
        const Descent left = descent;
        descent = descend(tree, point, direction, left.end);
        if (descent.leaf == own) continue;
        Crossing crossing = crossing_of(tree, left.node, point, direction, left.end);
        if (!(crossing.before < length)) break;
        /* Between surfaces that are meant to coincide, rounding leaves a sliver that is no region. */
        if (descent.end <= crossing.after) descent = descend(tree, point, direction, crossing.after);
        crossing.region = leaf_tissue(tree.words, descent.leaf);
        if (descent.leaf != own) return crossing;
    }
    return nowhere;
}

#endif
