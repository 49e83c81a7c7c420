/* The mean of the surfels' normals over a piece of surface is that piece's mean normal, however jagged they
 * are. So normals diffuse along the graph, which never mixes the two sides of a thin layer. Heights then
 * relax until each chord between neighbours is at right angles to their mean normal. That holds on a sphere
 * as on a plane, so nothing shrinks. Diffusion would take too long across the terraces of a gentle slope, so
 * those start as ramps. */
#include "geometry/voxels/relax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A surfel takes this share from each neighbour in a sweep. All sweeps average over a Gaussian whose standard
 * deviation is sqrt(2 RATE SWEEPS) = 3.1 surfels. */
static const float RATE = 0.2F;
enum { SWEEPS = 24 };
/* In surfels. The sweeps even out narrower terraces. */
enum { LEAST_RAMP = 5 };
/* The mean normal of a plane's surfels is at least 0.57 long. It falls below this on a body under about 4
 * voxels across, whose opposite sides cancel. */
static const float LEAST_MEAN = 0.15F;

typedef float Quad __attribute__((vector_size(16), aligned(4)));

typedef struct {
    const Surfels *surfels;
    SurfelPlane *planes;
    Quad *values, *next;
    float (*centers)[3];
} Relaxation;

static void start_surfel(void *context, uint32_t index, Voxel voxel) {
    const Relaxation *work = context;
    const int32_t axis = surfel_axis(&work->surfels->items[index]);
    const bool rises =
        voxel_kind(work->surfels, stepped(voxel, (Step){axis, 1})) > voxel_kind(work->surfels, voxel);
    work->values[index][axis] = work->planes[index].normal[axis] = rises ? 1 : -1;
    for (int32_t i = 0; i < 3; i++) work->centers[index][i] = (float)voxel.at[i] + (i == axis ? 0.5F : 0);
}

/* The straight run of surfels that leads away from a riser. */
typedef struct {
    uint32_t first, edge, length;
    bool is_open;  /* it ends in no other step */
    bool is_crest; /* or a trough: its other step faces the other way */
} Terrace;

/* The surfel that is linked to the riser across one of its edges starts it, if that turns a corner. */
static Terrace terrace_beside(const Relaxation *work, uint32_t riser, uint32_t edge) {
    const Surfel *items = work->surfels->items;
    Terrace terrace = {.first = items[riser].links[edge]};
    const int32_t axis = surfel_axis(&items[terrace.first]), along = surfel_axis(&items[riser]);
    if (axis == along) return terrace;
    terrace.edge = surfel_edge(axis, (Step){along, 1});
    if (items[terrace.first].links[terrace.edge] == riser) terrace.edge ^= 1;
    for (uint32_t at = terrace.first; !terrace.is_open && surfel_axis(&items[at]) == axis; terrace.length++) {
        const uint32_t next = items[at].links[terrace.edge];
        terrace.is_open = next == at || terrace.length == LONGEST_TERRACE;
        terrace.is_crest = work->planes[next].normal[along] == -work->planes[riser].normal[along];
        at = next;
    }
    return terrace;
}

/* Tilts the near half of a terrace by 1 / width, so that it meets the middle of its riser; a crest becomes a
 * parabola. The fourth part of a value counts the ramps whose heights a surfel has. `rise` is half the
 * riser's height, along the terrace's normal. */
static void lay_ramp(const Relaxation *work, Terrace terrace, float width, int32_t axis, float sign,
                     float rise) {
    uint32_t at = terrace.first;
    for (uint32_t i = 0; i < terrace.length && 2 * (float)i < width; i++) {
        /* The share of the rise that is left at the surfel's near and far edges. */
        float left[2] = {1 - 2 * (float)i / width, fmaxf(1 - 2 * (float)(i + 1) / width, 0)};
        for (size_t end = 0; end < 2 && terrace.is_crest; end++) left[end] *= left[end];
        work->values[at][axis] += sign * (left[0] - left[1]) / 2;
        work->values[at][3]++;
        work->planes[at].height += rise * (left[0] + left[1]) / 2;
        at = work->surfels->items[at].links[terrace.edge];
    }
}

/* A riser lies between two terraces that face one way. Of its two contours, that with the longer terraces
 * counts. */
static void spread_riser(const Relaxation *work, uint32_t riser) {
    const Surfels *surfels = work->surfels;
    const int32_t axis = surfel_axis(&surfels->items[riser]);
    Terrace best[2] = {{0}};
    int32_t across = 0;
    for (uint32_t edge = 0; edge < 4; edge += 2) {
        const Terrace pair[2] = {terrace_beside(work, riser, edge), terrace_beside(work, riser, edge + 1)};
        const int32_t own = edge_step(axis, edge).axis;
        if (!pair[0].length || !pair[1].length ||
            pair[0].length + pair[1].length <= best[0].length + best[1].length ||
            work->planes[pair[0].first].normal[own] != work->planes[pair[1].first].normal[own])
            continue;
        memcpy(best, pair, sizeof pair);
        across = own;
    }
    if (!best[0].length) return;
    for (size_t i = 0; i < 2; i++)
        if (best[i].length < LEAST_RAMP && (!best[i].is_open || best[1 - i].length < LEAST_RAMP)) return;
    const float sign = work->planes[riser].normal[axis], facing = work->planes[best[0].first].normal[across];
    work->values[riser][axis] = 0;
    work->values[riser][across] += facing;
    for (size_t i = 0; i < 2; i++) {
        const uint32_t own = best[i].length, other = best[1 - i].length;
        const float width = (float)(best[i].is_open && !best[1 - i].is_open ? other : own);
        lay_ramp(work, best[i], width, axis, sign, (i ? -0.5F : 0.5F) * facing);
        work->values[riser][axis] += sign / width / 2;
    }
}

static void start_ramps(const Relaxation *work) {
    for (uint32_t i = 0; i < work->surfels->count; i++) spread_riser(work, i);
    for (uint32_t i = 0; i < work->surfels->count; i++)
        work->planes[i].height /= fmaxf(work->values[i][3], 1);
}

static void diffuse_normals(Relaxation *work) {
    for (uint32_t sweep = 0; sweep < SWEEPS; sweep++) {
        Quad *from = work->values, *to = work->next;
        for (uint32_t i = 0; i < work->surfels->count; i++) {
            const uint32_t *links = work->surfels->items[i].links;
            to[i] = from[i] + RATE * ((from[links[0]] + from[links[1]]) + (from[links[2]] + from[links[3]]) -
                                      4 * from[i]);
        }
        work->values = to;
        work->next = from;
    }
}

static bool has_normal(const SurfelPlane *plane) {
    return plane->normal[0] != 0 || plane->normal[1] != 0 || plane->normal[2] != 0;
}

static void take_normals(const Relaxation *work) {
    const Surfels *surfels = work->surfels;
    for (uint32_t i = 0; i < surfels->count; i++) {
        const Quad mean = work->values[i];
        float *normal = work->planes[i].normal;
        const int32_t axis = surfel_axis(&surfels->items[i]);
        const float length = sqrtf(mean[0] * mean[0] + mean[1] * mean[1] + mean[2] * mean[2]);
        const bool is_known = length >= LEAST_MEAN && mean[axis] * normal[axis] > 0;
        for (int32_t j = 0; j < 3; j++) normal[j] = is_known ? mean[j] / length : 0;
    }
    for (uint32_t i = 0; i < surfels->count; i++)
        for (uint32_t *link = surfels->items[i].links; link < surfels->items[i].links + 4; link++)
            if (!has_normal(&work->planes[i]) || !has_normal(&work->planes[*link])) *link = i;
}

/* How far the centres of a surfel's neighbours lie above its own, in all. */
static float neighbours_rise(const Relaxation *work, uint32_t index) {
    float rise = 0;
    for (size_t edge = 0; edge < 4; edge++) {
        const uint32_t other = work->surfels->items[index].links[edge];
        for (size_t axis = 0; axis < 3; axis++)
            rise += (work->centers[other][axis] - work->centers[index][axis]) *
                    (work->planes[other].normal[axis] + work->planes[index].normal[axis]) / 2;
    }
    return rise;
}

static void relax_heights(const Relaxation *work) {
    const uint32_t count = work->surfels->count;
    float *rises = (float *)work->values, *from = rises + count, *to = from + count;
    for (uint32_t i = 0; i < count; i++) rises[i] = neighbours_rise(work, i);
    for (uint32_t i = 0; i < count; i++) from[i] = has_normal(&work->planes[i]) ? work->planes[i].height : 0;
    for (uint32_t sweep = 0; sweep < SWEEPS; sweep++) {
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t *links = work->surfels->items[i].links;
            to[i] = from[i] + RATE * ((from[links[0]] + from[links[1]]) + (from[links[2]] + from[links[3]]) -
                                      4 * from[i] + rises[i]);
        }
        float *done = from;
        from = to;
        to = done;
    }
    for (uint32_t i = 0; i < count; i++) work->planes[i].height = from[i];
}

SurfelPlane *relax_surfels(const Surfels *surfels) {
    const size_t count = surfels->count;
    Relaxation work = {surfels, calloc(count, sizeof *work.planes), calloc(count, sizeof(Quad)),
                       calloc(count, sizeof(Quad)), calloc(count, sizeof *work.centers)};
    const bool has_room = work.planes && work.values && work.next && work.centers;
    if (has_room) {
        surfels_visit(surfels, start_surfel, &work);
        start_ramps(&work);
        diffuse_normals(&work);
        take_normals(&work);
        relax_heights(&work);
    }
    free(work.values);
    free(work.next);
    free(work.centers);
    if (!has_room) free(work.planes);
    return has_room ? work.planes : NULL;
}
