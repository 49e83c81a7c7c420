/* A bounding volume hierarchy: a complete binary tree of boxes, whose leaves each hold a few items. Node 1 is
 * the root, and the children of node i are 2 i and 2 i + 1. box_walk.h searches it. */
#ifndef TURBID_GEOMETRY_COMMON_BOX_TREE_H
#define TURBID_GEOMETRY_COMMON_BOX_TREE_H

#include "geometry/common/model.h"

typedef struct {
    float low[3], high[3];
} Bounds;

typedef struct {
    uint32_t count, leaves, depth; /* there are 2^depth leaves */
    Offset boxes;                  /* Bounds, by node */
    Offset items;                  /* uint32_t, leaf after leaf */
} BoxTree;

typedef Bounds (*ItemBounds)(const void *context, uint32_t item);

/* Lays out a tree at the offset `*end` of a block, and moves that past it. */
BoxTree box_tree_layout(uint32_t count, uint32_t most_in_leaf, Offset *end);
/* The caller has put the items into the block, in any order. False when memory runs out. */
bool box_tree_build(const BoxTree *tree, char *data, ItemBounds bounds_of, const void *context);
/* The same in the caller's memory, of so many bytes for each item. */
enum { BOX_TREE_SCRATCH = 40 };
void box_tree_build_in(const BoxTree *tree, char *data, ItemBounds bounds_of, const void *context,
                       void *scratch);

/* Of so many points, less `center`, and wider by `margin` on every side. */
Bounds bounds_of_points(const double *const *points, uint32_t count, const double center[3], double margin);

#endif
