#include "geometry/voxels/surfels.h"

#include "base/memory.h"

#include <stdlib.h>

/* In voxels. The outline of a smooth body has no corner between two straight runs of BROAD_RUN. A lone step
 * between two terraces of BROAD_TERRACE is a ledge. */
enum { BROAD_RUN = 3, BROAD_TERRACE = 12 };
/* With what smoothing needs beside them. */
enum { BYTES_PER_SURFEL = 200 };

uint32_t surfel_between(const Surfels *surfels, Voxel voxel, Step step) {
    const Voxel next = stepped(voxel, step), lower = step.sign > 0 ? voxel : next;
    const int32_t beyond = voxel_kind(surfels, next);
    if (beyond < 0 || beyond == voxel_kind(surfels, voxel)) return NO_SURFEL;
    const uint32_t *row = surfels->row_starts + (uint64_t)lower.at[0] * surfels->size[1] + lower.at[1];
    const uint32_t place = (uint32_t)(4 * lower.at[2] + step.axis);
    for (uint32_t first = row[0], end = row[1]; first < end;) {
        const uint32_t middle = first + (end - first) / 2;
        if (surfels->items[middle].place == place) return middle;
        if (surfels->items[middle].place < place)
            first = middle + 1;
        else
            end = middle;
    }
    return NO_SURFEL;
}

void surfels_visit(const Surfels *surfels, void (*visit)(void *context, uint32_t surfel, Voxel voxel),
                   void *context) {
    const uint32_t *row = surfels->row_starts;
    for (int32_t x = 0; x < (int32_t)surfels->size[0]; x++)
        for (int32_t y = 0; y < (int32_t)surfels->size[1]; y++, row++)
            for (uint32_t i = row[0]; i < row[1]; i++)
                visit(context, i, (Voxel){{x, y, (int32_t)(surfels->items[i].place / 4)}});
}

/* Adds the surfels of one row to `count`, and lists them if there is room. */
static void scan_row(const Surfels *surfels, uint64_t x, uint64_t y, uint64_t *count) {
    const Volume *volume = surfels->writer->volume;
    const uint64_t *size = surfels->size, row = x * size[1] + y;
    /* At the far walls a voxel is compared with itself. */
    uint64_t strides[3] = {x + 1 < size[0] ? size[1] * size[2] : 0, y + 1 < size[1] ? size[2] : 0, 1};
    for (uint64_t z = 0, voxel = row * size[2]; z < size[2]; z++, voxel++) {
        const uint32_t own = volume_tissue(volume, voxel);
        strides[2] = z + 1 < size[2];
        for (uint32_t axis = 0; axis < 3; axis++) {
            const uint32_t other = volume_tissue(volume, voxel + strides[axis]);
            if (own == other || surfels->kinds[own] == surfels->kinds[other] ||
                is_voxel_cut(surfels->writer, voxel) || is_voxel_cut(surfels->writer, voxel + strides[axis]))
                continue;
            if (surfels->items) surfels->items[*count].place = 4 * (uint32_t)z + axis;
            ++*count;
        }
    }
}

/* The first scan counts, and the second skips the rows that have none. */
static void scan_rows(const Surfels *surfels, uint64_t *count) {
    uint32_t *end = surfels->row_starts + 1;
    for (uint64_t x = 0; x < surfels->size[0]; x++)
        for (uint64_t y = 0; y < surfels->size[1]; y++, end++) {
            if (!surfels->items || *end > *count) scan_row(surfels, x, y, count);
            *end = (uint32_t)*count;
        }
}

/* A walk along the outline that a plane of voxels has. It keeps one kind at `voxel`, and the other across. */
typedef struct {
    Voxel voxel;
    Step across, along;
} Contour;

typedef enum { TURN_END, TURN_NONE, TURN_CONVEX, TURN_CONCAVE } Bend;

static Step reversed(Step step) { return (Step){step.axis, -step.sign}; }

/* Where two kinds meet diagonally, the scarcer among the 4 by 4 voxels around is a thin layer, and joined. */
static bool is_joined_diagonally(const Surfels *surfels, const Contour *contour, int32_t own, int32_t other) {
    int32_t excess = 0;
    for (int32_t i = 0; i < 16; i++) {
        Voxel voxel = contour->voxel;
        voxel.at[contour->across.axis] += (i / 4 - 1) * contour->across.sign;
        voxel.at[contour->along.axis] += (i % 4 - 1) * contour->along.sign;
        const int32_t kind = voxel_kind(surfels, voxel);
        excess += (kind == own) - (kind == other);
    }
    return excess ? excess < 0 : own > other;
}

/* Goes on to the next surfel between the same two kinds. */
static Bend advance(const Surfels *surfels, Contour *contour) {
    const Voxel ahead = stepped(contour->voxel, contour->along), diagonal = stepped(ahead, contour->across);
    const int32_t own = voxel_kind(surfels, contour->voxel),
                  other = voxel_kind(surfels, stepped(contour->voxel, contour->across));
    const int32_t next = voxel_kind(surfels, ahead), beyond = voxel_kind(surfels, diagonal);
    if (next == own && beyond == other) {
        contour->voxel = ahead;
        return TURN_NONE;
    }
    if (beyond == own && (next != other || is_joined_diagonally(surfels, contour, own, other))) {
        *contour = (Contour){diagonal, reversed(contour->along), contour->across};
        return TURN_CONCAVE;
    }
    if (next != other) return TURN_END;
    *contour = (Contour){contour->voxel, contour->along, reversed(contour->across)};
    return TURN_CONVEX;
}

typedef struct {
    int32_t length; /* at most `most` */
    Bend end;
} Run;

/* The straight run from the contour's surfel on. Leaves the contour past its end. */
static Run follow_run(const Surfels *surfels, Contour *contour, int32_t most) {
    Run run = {1, TURN_NONE};
    while (run.length < most && (run.end = advance(surfels, contour)) == TURN_NONE) run.length++;
    return run;
}

static bool is_broad(Run run) { return run.length >= BROAD_RUN || run.end == TURN_END; }
static bool is_terrace(Run run) {
    return run.length >= BROAD_TERRACE || (run.end == TURN_END && run.length >= BROAD_RUN);
}

/* Whether a terrace ends in a low step that bends the other way than `bend`, and so goes on with a staircase.
 * The contour is past its end. */
static bool leads_to_step(const Surfels *surfels, Run terrace, Contour contour, Bend bend) {
    if (terrace.end == TURN_END || terrace.end == TURN_NONE || terrace.end == bend) return false;
    const Run riser = follow_run(surfels, &contour, BROAD_RUN);
    return !is_broad(riser) && riser.end == bend;
}

/* Whether a corner belongs to the body, and not to a staircase. The contours lead away from it. A narrow face
 * beside a broad one is the rim of a plate, or a ledge, if another broad one follows. */
static bool is_crease(const Surfels *surfels, Contour sides[2], Bend bend) {
    const Run runs[2] = {follow_run(surfels, &sides[0], LONGEST_TERRACE),
                         follow_run(surfels, &sides[1], LONGEST_TERRACE)};
    if (is_broad(runs[0]) == is_broad(runs[1])) return is_broad(runs[0]);
    const size_t narrow = is_broad(runs[0]), broad = 1 - narrow;
    if (runs[narrow].end == bend) return is_broad(follow_run(surfels, &sides[narrow], BROAD_RUN));
    if (!is_terrace(runs[broad])) return false;
    const Run beyond = follow_run(surfels, &sides[narrow], LONGEST_TERRACE);
    return is_terrace(beyond) && !leads_to_step(surfels, runs[broad], sides[broad], bend) &&
           !leads_to_step(surfels, beyond, sides[narrow], runs[narrow].end);
}

static void link_surfel(void *context, uint32_t index, Voxel voxel) {
    const Surfels *surfels = context;
    Surfel *surfel = &surfels->items[index];
    const Step across = {surfel_axis(surfel), 1};
    for (uint32_t edge = 0; edge < 4; edge++) {
        const Step along = edge_step(across.axis, edge);
        Contour sides[2] = {{voxel, across, along}, {voxel, across, reversed(along)}};
        const Bend bend = advance(surfels, &sides[0]);
        const uint32_t next =
            bend == TURN_END ? NO_SURFEL : surfel_between(surfels, sides[0].voxel, sides[0].across);
        const bool is_linked = next != NO_SURFEL && (bend == TURN_NONE || !is_crease(surfels, sides, bend));
        surfel->links[edge] = is_linked ? next : index;
    }
}

bool surfels_find(Surfels *surfels) {
    const uint64_t rows = surfels->size[0] * surfels->size[1];
    surfels->row_starts = calloc(rows + 1, sizeof *surfels->row_starts);
    TRY(surfels->row_starts);
    uint64_t count = 0;
    scan_rows(surfels, &count);
    if (!count) return true;
    TRY(count < NO_SURFEL && memory_check(memory_room(""), count * BYTES_PER_SURFEL, 1, &(TurbidError){0}));
    surfels->items = calloc(count, sizeof *surfels->items);
    TRY(surfels->items);
    surfels->count = (uint32_t)count;
    scan_rows(surfels, &(uint64_t){0});
    surfels_visit(surfels, link_surfel, surfels);
    return true;
}

void surfels_free(const Surfels *surfels) {
    free(surfels->items);
    free(surfels->row_starts);
}
