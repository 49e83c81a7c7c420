#include "geometry/voxels/shells.h"

#include "scene/vector.h"

/* A ray keeps track of so many shells that it has crossed an odd number of times. */
enum { TRIANGLES_IN_LEAF = 4, MOST_AROUND = 1024 };
/* The frame of the rays, which is askew so that they meet no edge. It need not be square. */
static const double RAY_AXES[3][3] = {{1, 0, -0.30901699437494745},
                                      {0, 1, -0.41421356237309515},
                                      {0.30901699437494745, 0.41421356237309515, 1}};

Triple in_tree_of(const Shells *shells, const double point[3]) {
    double offset[3];
    difference(point, shells->center, offset);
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

typedef struct {
    size_t count;
    uint32_t shells[MOST_AROUND];
} ShellSet;

/* Its count if it lacks the shell. */
static size_t place_in(const ShellSet *set, uint32_t shell) {
    size_t place = 0;
    while (place < set->count && set->shells[place] != shell) place++;
    return place;
}

/* A ray from within a shell crosses it an odd number of times. */
static void find_shells_around(const Shells *shells, const double point[3], ShellSet *around) {
    const float direction[3] = {(float)RAY_AXES[2][0], (float)RAY_AXES[2][1], 1};
    const Triple from = in_tree_of(shells, point);
    BoxWalk walk = box_walk(&shells->tree, shells->data);
    around->count = 0;
    for (size_t axis = 0; axis < 3; axis++)
        if (from.at[axis] < walk.boxes[1].low[axis] || from.at[axis] > walk.boxes[1].high[axis]) return;
    const Stretch stretch = stretch_of(from.at, direction, 0, INFINITY);
    while (next_item_along(&walk, &stretch)) {
        if (!is_crossed((const double(*)[3])shells->triangles.corners[walk.item], point)) continue;
        const size_t place = place_in(around, shells->shell_of[walk.item]);
        if (place < around->count)
            around->shells[place] = around->shells[--around->count];
        else if (place < MOST_AROUND)
            around->shells[around->count++] = shells->shell_of[walk.item];
    }
}

bool shells_enclose(const Shells *shells, const double point[3]) {
    ShellSet around;
    find_shells_around(shells, point, &around);
    int32_t bodies = 0;
    for (size_t i = 0; i < around.count; i++) bodies += shells->is_hole[around.shells[i]] ? -1 : 1;
    return bodies > 0;
}

static Bounds triangle_bounds(const void *context, uint32_t item) {
    const Shells *shells = context;
    double(*corners)[3] = shells->triangles.corners[item];
    return bounds_of_points((const double *const[]){corners[0], corners[1], corners[2]}, 3, shells->center,
                            shells->margin);
}

static bool build_tree(Shells *shells) {
    const uint32_t count = (uint32_t)shells->triangles.count;
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < 3 * count; i++) {
            low = fmin(low, shells->triangles.corners[i / 3][i % 3][axis]);
            high = fmax(high, shells->triangles.corners[i / 3][i % 3][axis]);
        }
        shells->center[axis] = (low + high) / 2;
        shells->margin += 0x1p-19 * (high - low);
    }
    Offset bytes = 0;
    shells->tree = box_tree_layout(count, TRIANGLES_IN_LEAF, &bytes);
    shells->data = malloc(bytes);
    TRY(shells->data);
    uint32_t *items = (void *)(shells->data + shells->tree.items);
    for (uint32_t i = 0; i < count; i++) items[i] = i;
    return box_tree_build(&shells->tree, shells->data, triangle_bounds, shells);
}

static int by_place(const void *one, const void *other) {
    const double *a = *(const double *const *)one, *b = *(const double *const *)other;
    const size_t axis = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return (a[axis] > b[axis]) - (a[axis] < b[axis]);
}

/* Of a forest of disjoint sets, whose paths it halves. */
static uint32_t root_of(uint32_t *parents, uint32_t item) {
    while (parents[item] != item) item = parents[item] = parents[parents[item]];
    return item;
}

static bool join_triangles(const Shells *shells) {
    const size_t count = shells->triangles.count;
    const double *first = shells->triangles.corners[0][0],
                 **corners = (const double **)calloc(3 * count + 1, sizeof *corners);
    TRY(corners);
    uint32_t *parents = shells->shell_of;
    for (size_t i = 0; i < 3 * count; i++) corners[i] = shells->triangles.corners[i / 3][i % 3];
    for (uint32_t i = 0; i < count; i++) parents[i] = i;
    qsort((void *)corners, 3 * count, sizeof *corners, by_place);
    for (size_t i = 1; i < 3 * count; i++) {
        if (by_place((const void *)&corners[i - 1], (const void *)&corners[i])) continue;
        const uint32_t a = root_of(parents, (uint32_t)((corners[i - 1] - first) / 9)),
                       b = root_of(parents, (uint32_t)((corners[i] - first) / 9));
        parents[a > b ? a : b] = a > b ? b : a;
    }
    for (uint32_t i = 0; i < count; i++) parents[i] = parents[parents[i]];
    free((void *)corners);
    return true;
}

/* How many other shells hold all corners of one. `next` leads from each of its triangles to another, and then
 * to 0. */
static size_t count_holders(const Shells *shells, uint32_t shell, const uint32_t *next) {
    ShellSet holders, around;
    find_shells_around(shells, shells->triangles.corners[shell][0], &holders);
    uint32_t triangle = shell;
    do {
        for (size_t corner = 0; corner < 3; corner++) {
            find_shells_around(shells, shells->triangles.corners[triangle][corner], &around);
            for (size_t i = holders.count; i-- > 0;)
                if (holders.shells[i] == shell || place_in(&around, holders.shells[i]) == around.count)
                    holders.shells[i] = holders.shells[--holders.count];
        }
    } while (holders.count && (triangle = next[triangle]));
    return holders.count;
}

bool shells_prepare(Shells *shells) {
    const uint32_t count = (uint32_t)shells->triangles.count;
    shells->shell_of = calloc(count + 1, sizeof *shells->shell_of);
    shells->is_hole = calloc(count + 1, sizeof *shells->is_hole);
    uint32_t *next = calloc(count + 1, sizeof *next);
    const bool ok =
        shells->shell_of && shells->is_hole && next && build_tree(shells) && join_triangles(shells);
    for (uint32_t i = 0; ok && i < count; i++) {
        const uint32_t shell = shells->shell_of[i];
        if (shell == i) continue;
        next[i] = next[shell];
        next[shell] = i;
    }
    for (uint32_t i = 0; ok && i < count; i++)
        if (shells->shell_of[i] == i) shells->is_hole[i] = count_holders(shells, i, next) % 2;
    free(next);
    return ok;
}

void shells_free(const Shells *shells) {
    free(shells->triangles.corners);
    free(shells->data);
    free(shells->shell_of);
    free(shells->is_hole);
}
