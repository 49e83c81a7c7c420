#include "config/grid.h"

#include "config/tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t grid_points(const SweepGrid *grid) {
    uint64_t points = 1;
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) points *= grid->sizes[axis];
    return points;
}

uint64_t grid_place(const SweepGrid *grid, uint64_t point, uint32_t axis) {
    for (uint32_t later = axis + 1; later < grid->axis_count; later++) point /= grid->sizes[later];
    return point % grid->sizes[axis];
}

const char *grid_value(const SweepGrid *grid, uint64_t point, uint32_t key) {
    return grid->keys[key].values[grid_place(grid, point, grid->keys[key].axis)];
}

const SweptKey *grid_axis_key(const SweepGrid *grid, uint32_t axis) {
    const SweptKey *key = grid->keys;
    while (key->axis != axis) key++;
    return key;
}

Split grid_split(const SweepGrid *grid, const bool is_inner[MAX_SWEEP_AXES], uint64_t point) {
    Split split = {0};
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) {
        uint64_t *number = is_inner[axis] ? &split.inner : &split.outer;
        *number = *number * grid->sizes[axis] + grid_place(grid, point, axis);
    }
    return split;
}

uint64_t grid_join(const SweepGrid *grid, const bool is_inner[MAX_SWEEP_AXES], Split split) {
    uint64_t point = 0, stride = 1;
    for (uint32_t axis = grid->axis_count; axis-- > 0; stride *= grid->sizes[axis]) {
        uint64_t *rest = is_inner[axis] ? &split.inner : &split.outer;
        point += *rest % grid->sizes[axis] * stride;
        *rest /= grid->sizes[axis];
    }
    return point;
}

void grid_free(SweepGrid *grid) {
    for (SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        for (uint64_t i = 0; key->values && i < grid->sizes[key->axis]; i++) free(key->values[i]);
        free(key->values);
        free(key->name);
    }
    *grid = (SweepGrid){0};
}

void grid_blame(const SweepGrid *grid, uint64_t point, TurbidError *error) {
    for (uint32_t i = 0; i < grid->key_count; i++) {
        const size_t length = strlen(error->message);
        snprintf(error->message + length, sizeof error->message - length, "%s%.80s = %.80s%s",
                 i ? ", " : " (at the sweep's point ", grid->keys[i].name, grid_value(grid, point, i),
                 i + 1 == grid->key_count ? ")" : "");
    }
    error_mask_controls(error);
}
