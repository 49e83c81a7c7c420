#include "geometry/voxels/exterior.h"

#include "geometry/voxels/surface.h"

#include <math.h>
#include <stdlib.h>

enum { CUT = 1, VISITED = 2, EXTERIOR = 4 };

/* The voxels that a flood has reached. Those that it has yet to leave form a stack. */
typedef struct Visit {
    uint32_t voxel;
    uint32_t below; /* 1 + the place of the next in the stack, or 0 */
} Visit;

Exterior exterior_create(const Geometry *geometry) {
    const Cuts *cuts = &geometry->volume->cuts;
    uint8_t *marks = calloc(geometry->volume->voxels, 1);
    for (uint64_t i = 0; marks && i < cuts->voxel_count; i++) marks[cuts->voxels[i].voxel] = CUT;
    return (Exterior){geometry, marks, .has_failed = !marks};
}

void exterior_free(Exterior *exterior) {
    free(exterior->marks);
    free(exterior->visits);
}

/* -1 beyond the volume. */
static int64_t voxel_at(const Geometry *geometry, const int64_t index[3]) {
    int64_t voxel = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        if ((uint64_t)index[axis] >= geometry->size[axis]) return -1;
        voxel = voxel * (int64_t)geometry->size[axis] + index[axis];
    }
    return voxel;
}

static bool is_behind_closed_wall(const Geometry *geometry, const int64_t index[3]) {
    for (size_t axis = 0; axis < 3; axis++)
        if ((uint64_t)index[axis] >= geometry->size[axis] &&
            is_closed_wall(geometry->walls[index[axis] < 0 ? axis : axis + 3]))
            return true;
    return false;
}

static bool is_cut(const Exterior *exterior, const int64_t index[3]) {
    const int64_t voxel = voxel_at(exterior->geometry, index);
    return voxel >= 0 && (exterior->marks[voxel] & CUT);
}

static void take_step(const int64_t index[3], size_t step, int64_t next[3]) {
    for (size_t axis = 0; axis < 3; axis++) next[axis] = index[axis];
    next[step / 2] += step % 2 ? 1 : -1;
}

void voxel_center(const Geometry *geometry, const int64_t index[3], double center[3]) {
    for (size_t axis = 0; axis < 3; axis++)
        center[axis] = geometry->origin[axis] + ((double)index[axis] + 0.5) * geometry->spacing[axis];
}

Crossing step_crossing(const Exterior *exterior, const int64_t index[3], size_t step) {
    const Geometry *geometry = exterior->geometry;
    const double length = geometry->spacing[step / 2];
    int64_t next[3];
    take_step(index, step, next);
    Passage face = {length / 2, .enters = true, .kind = LINK_TISSUE};
    face.normal[step / 2] = step % 2 ? 1 : -1;
    if (is_cut(exterior, index) || is_cut(exterior, next)) {
        double center[3];
        voxel_center(geometry, index, center);
        const Passage passage = next_passage(geometry, center, face.normal, 0, length);
        if (isfinite(passage.distance)) return (Crossing){passage, true};
        /* The surface may run through either centre. */
        face.distance = voxels_tissue_at(geometry, center) ? 0 : length;
    }
    if (!volume_has_tissue(geometry, next)) face.distance = INFINITY;
    return (Crossing){face, face.distance != length / 2};
}

/* Returns the new top of the stack, or 0 when memory runs out. */
static uint32_t push(Exterior *exterior, int64_t voxel, uint32_t top) {
    if (exterior->visit_count == exterior->capacity) {
        const size_t capacity = 2 * exterior->capacity + 1024;
        Visit *visits = realloc(exterior->visits, capacity * sizeof *visits);
        exterior->has_failed |= !visits;
        if (!visits) return 0;
        exterior->visits = visits;
        exterior->capacity = capacity;
    }
    exterior->marks[voxel] |= VISITED;
    exterior->visits[exterior->visit_count++] = (Visit){(uint32_t)voxel, top};
    return (uint32_t)exterior->visit_count;
}

/* It goes depth first and stops at the first way out, so only a cavity is filled to its walls. */
static bool flood_gets_out(Exterior *exterior, int64_t start) {
    const Geometry *geometry = exterior->geometry;
    exterior->visit_count = 0;
    for (uint32_t top = push(exterior, start, 0); top && !exterior->has_failed;) {
        const Visit visit = exterior->visits[top - 1];
        const int64_t index[3] = {VOXEL_AT((int64_t)visit.voxel, (const int64_t *)geometry->size)};
        top = visit.below;
        for (size_t step = 0; step < STEPS; step++) {
            int64_t next[3];
            take_step(index, step, next);
            const int64_t voxel = voxel_at(geometry, next);
            const bool is_known = voxel >= 0 && (exterior->marks[voxel] & (VISITED | EXTERIOR)) == VISITED;
            if (is_known || is_behind_closed_wall(geometry, next) ||
                isfinite(step_crossing(exterior, index, step).passage.distance))
                continue;
            if (voxel < 0 || (exterior->marks[voxel] & EXTERIOR)) return true;
            top = push(exterior, voxel, top);
        }
    }
    return false;
}

bool is_exterior(Exterior *exterior, const int64_t index[3]) {
    const int64_t voxel = voxel_at(exterior->geometry, index);
    if (voxel < 0) return !is_behind_closed_wall(exterior->geometry, index);
    if (!(exterior->marks[voxel] & VISITED) && flood_gets_out(exterior, voxel))
        for (size_t i = 0; i < exterior->visit_count; i++)
            exterior->marks[exterior->visits[i].voxel] |= EXTERIOR;
    return exterior->marks[voxel] & EXTERIOR;
}
