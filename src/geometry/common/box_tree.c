#include "geometry/common/box_tree.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    float center[3];
    uint32_t item;
} Entry;

static const Bounds EMPTY = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

BoxTree box_tree_layout(uint32_t count, uint32_t most_in_leaf, Offset *end) {
    BoxTree tree = {count, 1, .boxes = *end};
    for (; (uint64_t)tree.leaves * most_in_leaf < count; tree.depth++) tree.leaves *= 2;
    tree.items = tree.boxes + 2 * sizeof(Bounds) * tree.leaves;
    *end = tree.items + (count + UINT64_C(1)) / 2 * 2 * sizeof(uint32_t);
    return tree;
}

static void include(Bounds *bounds, const float low[3], const float high[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        bounds->low[axis] = low[axis] < bounds->low[axis] ? low[axis] : bounds->low[axis];
        bounds->high[axis] = high[axis] > bounds->high[axis] ? high[axis] : bounds->high[axis];
    }
}

Bounds bounds_of_points(const double *const *points, uint32_t count, const double center[3], double margin) {
    Bounds bounds = EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        float low[3], high[3];
        for (size_t axis = 0; axis < 3; axis++) {
            low[axis] = (float)(points[i][axis] - center[axis] - margin);
            high[axis] = (float)(points[i][axis] - center[axis] + margin);
        }
        include(&bounds, low, high);
    }
    return bounds;
}

/* Hoare's selection: afterwards no entry before `middle` lies higher along the axis than one from there on.
 * The pivots are scattered, so that no order of a mesh's elements is slow. */
static void split_at(Entry *entries, int64_t count, int64_t middle, size_t axis) {
    uint64_t scatter = 1;
    for (int64_t first = 0, last = count - 1; first < last;) {
        scatter = scatter * UINT64_C(6364136223846793005) + 1;
        const float pivot = entries[first + (int64_t)(scatter >> 32) % (last - first + 1)].center[axis];
        int64_t i = first, j = last;
        while (i <= j) {
            while (entries[i].center[axis] < pivot) i++;
            while (entries[j].center[axis] > pivot) j--;
            if (i > j) break;
            const Entry moved = entries[i];
            entries[i++] = entries[j];
            entries[j--] = moved;
        }
        if (middle <= j) last = j;
        if (middle >= i) first = i;
        if (middle > j && middle < i) break;
    }
}

static size_t widest_axis(const Entry *entries, uint64_t count) {
    Bounds spread = EMPTY;
    for (uint64_t i = 0; i < count; i += 1 + count / 256)
        include(&spread, entries[i].center, entries[i].center);
    size_t widest = 0;
    for (size_t axis = 1; axis < 3; axis++)
        if (spread.high[axis] - spread.low[axis] > spread.high[widest] - spread.low[widest]) widest = axis;
    return widest;
}

static uint64_t first_item(const BoxTree *tree, uint64_t leaf) { return leaf * tree->count / tree->leaves; }

// NOLINTNEXTLINE(misc-no-recursion): at most 32 deep
static void share_out(const BoxTree *tree, Entry *entries, uint32_t leaf, uint32_t leaves) {
    if (leaves == 1) return;
    const uint64_t first = first_item(tree, leaf), count = first_item(tree, leaf + leaves) - first;
    split_at(entries + first, (int64_t)count, (int64_t)(first_item(tree, leaf + leaves / 2) - first),
             widest_axis(entries + first, count));
    share_out(tree, entries, leaf, leaves / 2);
    share_out(tree, entries, leaf + leaves / 2, leaves / 2);
}

_Static_assert(sizeof(Entry) + sizeof(Bounds) == BOX_TREE_SCRATCH, "the scratch holds both for each item");

void box_tree_build_in(const BoxTree *tree, char *data, ItemBounds bounds_of, const void *context,
                       void *scratch) {
    uint32_t *items = (void *)(data + tree->items);
    Bounds *boxes = (void *)(data + tree->boxes);
    Entry *entries = scratch;
    Bounds *bounds = (void *)(entries + tree->count);
    for (uint32_t i = 0; i < tree->count; i++) {
        const Bounds own = bounds[i] = bounds_of(context, items[i]);
        entries[i].item = i;
        for (size_t axis = 0; axis < 3; axis++)
            entries[i].center[axis] = (own.low[axis] + own.high[axis]) / 2;
    }
    share_out(tree, entries, 0, tree->leaves);
    for (uint32_t leaf = 0; leaf < tree->leaves; leaf++) {
        Bounds box = EMPTY;
        for (uint64_t i = first_item(tree, leaf), end = first_item(tree, leaf + 1); i < end; i++) {
            include(&box, bounds[entries[i].item].low, bounds[entries[i].item].high);
            entries[i].item = items[entries[i].item];
        }
        boxes[tree->leaves + leaf] = box;
    }
    for (uint32_t i = 0; i < tree->count; i++) items[i] = entries[i].item;
    for (size_t node = tree->leaves; node-- > 1;) {
        boxes[node] = boxes[2 * node];
        include(&boxes[node], boxes[2 * node + 1].low, boxes[2 * node + 1].high);
    }
}

bool box_tree_build(const BoxTree *tree, char *data, ItemBounds bounds_of, const void *context) {
    void *scratch = calloc(tree->count + UINT64_C(1), BOX_TREE_SCRATCH);
    if (!scratch) return false;
    box_tree_build_in(tree, data, bounds_of, context, scratch);
    free(scratch);
    return true;
}
