#include "sums/box.h"

uint64_t grid_end(const CounterGrid *grid) {
    uint64_t cells = 1;
    for (uint32_t axis = 0; axis < grid->axes; axis++) cells *= grid->sizes[axis];
    return grid->first + cells;
}

/* A box of that one counter. */
static BoundingBox box_at(const CounterGrid *grid, uint64_t counter) {
    BoundingBox box = {0};
    uint64_t cell = counter - grid->first;
    for (uint32_t axis = grid->axes; axis-- > 0; cell /= grid->sizes[axis]) {
        box.first[axis] = (uint32_t)(cell % grid->sizes[axis]);
        box.end[axis] = box.first[axis] + 1;
    }
    return box;
}

void box_unite(BoundingBox *into, const BoundingBox *from) {
    for (uint32_t axis = 0; axis < MAX_GRID_AXES; axis++) {
        if (from->first[axis] < into->first[axis]) into->first[axis] = from->first[axis];
        if (from->end[axis] > into->end[axis]) into->end[axis] = from->end[axis];
    }
}

static bool is_zero(const Sums *sums, uint64_t counter) {
    return !(sums->sum[counter].low | sums->sum[counter].high) &&
           (counter >= sums->squared || sums->squares[counter] == 0);
}

BoundingBox box_around(const Sums *sums, const CounterGrid *grid) {
    BoundingBox box = {0};
    for (uint32_t axis = 0; axis < MAX_GRID_AXES; axis++) box.first[axis] = UINT32_MAX;
    const uint32_t last = grid->axes - 1;
    EACH_NONZERO_RUN(run, sums->nonzero, grid->first, grid_end(grid)) {
        for (uint64_t first = run.first; first < run.end; first++) {
            if (is_zero(sums, first)) continue;
            BoundingBox row = box_at(grid, first);
            const uint64_t row_end = first + grid->sizes[last] - row.first[last];
            uint64_t end = row_end < run.end ? row_end : run.end;
            while (is_zero(sums, end - 1)) end--;
            row.end[last] = row.first[last] + (uint32_t)(end - first);
            box_unite(&box, &row);
            first = end - 1;
        }
    }
    return box;
}

Range box_row(const BoundingBox *box, const CounterGrid *grid, uint64_t counter, uint64_t *next) {
    const BoundingBox at = box_at(grid, counter);
    const uint32_t last = grid->axes - 1;
    const uint64_t start = counter - at.first[last];
    *next = start + grid->sizes[last];
    for (uint32_t axis = 0; axis <= last; axis++)
        if (at.first[axis] >= box->end[axis] || (axis < last && at.first[axis] < box->first[axis]))
            return (Range){counter, counter};
    return (Range){at.first[last] < box->first[last] ? start + box->first[last] : counter,
                   start + box->end[last]};
}
