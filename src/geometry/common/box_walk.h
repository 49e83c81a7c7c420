/* Searches a BoxTree without a stack, for one lane or for the host. */
#ifndef TURBID_GEOMETRY_COMMON_BOX_WALK_H
#define TURBID_GEOMETRY_COMMON_BOX_WALK_H

#include "geometry/common/box_tree.h"
#include "lanes/math.h"

#include <math.h>

typedef struct {
    const BoxTree *tree;
    const Bounds *boxes;
    const uint32_t *items;
    uint32_t node;       /* the next to visit; 0 at the end */
    uint32_t place, end; /* the items that are left of a leaf */
    uint32_t item;       /* that was found last */
} BoxWalk;

/* The points from + t direction, for t from `least` to `most`. */
typedef struct {
    float from[3], inverse[3]; /* 1 / direction */
    float least, most;
} Stretch;

INLINE BoxWalk box_walk(const BoxTree *tree, const char *data) {
    return (BoxWalk){tree,
                     (const Bounds *)(const void *)(data + tree->boxes),
                     (const uint32_t *)(const void *)(data + tree->items),
                     tree->count ? 1U : 0U,
                     0,
                     0,
                     0};
}

INLINE Stretch stretch_of(const float from[3], const float direction[3], float least, float most) {
    Stretch stretch = {{from[0], from[1], from[2]}, {0, 0, 0}, least, most};
    EACH_AXIS(axis) stretch.inverse[axis] = fabsf(direction[axis]) > 1e-20f ? 1 / direction[axis] : 1e20f;
    return stretch;
}

/* The part within the box, by the slab method. It is empty if `least` is above `most`. */
INLINE Stretch stretch_within(Stretch stretch, const Bounds *box) {
    EACH_AXIS(axis) {
        const float one = (box->low[axis] - stretch.from[axis]) * stretch.inverse[axis],
                    other = (box->high[axis] - stretch.from[axis]) * stretch.inverse[axis];
        const float enters = one < other ? one : other, leaves = one > other ? one : other;
        stretch.least = enters > stretch.least ? enters : stretch.least;
        stretch.most = leaves < stretch.most ? leaves : stretch.most;
    }
    return stretch;
}

/* Goes on from the current node: into it if it `is_wanted`, and otherwise past it. */
INLINE void visit_node(BoxWalk *walk, bool is_wanted) {
    const BoxTree *tree = walk->tree;
    uint32_t node = walk->node;
    if (is_wanted && node < tree->leaves) {
        walk->node = 2 * node;
        return;
    }
    if (is_wanted) {
        const uint64_t leaf = node - tree->leaves;
        walk->place = (uint32_t)(leaf * tree->count >> tree->depth);
        walk->end = (uint32_t)((leaf + 1) * tree->count >> tree->depth);
    }
    while (node & 1) node >>= 1;
    walk->node = node ? node + 1 : 0;
}

INLINE bool take_item(BoxWalk *walk) {
    if (walk->place == walk->end) return false;
    walk->item = walk->items[walk->place++];
    return true;
}

/* Finds the next item that may touch the stretch, which the caller may shorten meanwhile. */
INLINE bool next_item_along(BoxWalk *walk, const Stretch *stretch) {
    while (walk->place == walk->end && walk->node) {
        const Stretch within = stretch_within(*stretch, &walk->boxes[walk->node]);
        visit_node(walk, within.least <= within.most);
    }
    return take_item(walk);
}

/* Finds the next item that may come within a distance of the point. */
INLINE bool next_item_near(BoxWalk *walk, const float point[3], float distance) {
    while (walk->place == walk->end && walk->node) {
        const Bounds *box = &walk->boxes[walk->node];
        bool is_near = true;
        EACH_AXIS(axis) {
            is_near &= point[axis] >= box->low[axis] - distance;
            is_near &= point[axis] <= box->high[axis] + distance;
        }
        visit_node(walk, is_near);
    }
    return take_item(walk);
}

#endif
