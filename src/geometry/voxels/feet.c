/* The steps from the centres of exterior voxels into tissue sample the outer surface. The nearest of these
 * points then slides along the surface towards the position. */
#include "geometry/voxels/feet.h"

#include "geometry/voxels/exterior.h"
#include "geometry/voxels/surface.h"
#include "scene/source.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

enum { MOST_SLIDES = 200 };

typedef struct {
    double point[3];
    double square;    /* of its distance from the position; INFINITY until one is found */
    int64_t index[3]; /* of the exterior voxel */
    size_t axis;      /* of the step */
    Crossing crossing;
} Sample;

/* On a whole face it is the nearest point of that face. */
static Sample sample_at(const Geometry *geometry, const double position[3], const int64_t index[3],
                        size_t step, Crossing crossing) {
    const size_t axis = step / 2;
    Sample sample = {.index = {index[0], index[1], index[2]}, .axis = axis, .crossing = crossing};
    if (crossing.is_cut) {
        voxel_center(geometry, index, sample.point);
        sample.point[axis] += step % 2 ? crossing.passage.distance : -crossing.passage.distance;
    } else {
        nearest_in_voxel(geometry, index, position, sample.point);
        sample.point[axis] =
            geometry->origin[axis] + (double)(index[axis] + (int64_t)(step % 2)) * geometry->spacing[axis];
    }
    sample.square = squared_distance(sample.point, position);
    return sample;
}

/* `only_step` is STEPS for all. */
static void search_box(Exterior *exterior, const VoxelBox *box, const double position[3], size_t only_step,
                       Sample *best) {
    const Geometry *geometry = exterior->geometry;
    const double cell = geometry_sizes(geometry).cell;
    double bound = sqrt(best->square) + cell, center[3];
    int64_t index[3] = {box->first[0], box->first[1], box->first[2]};
    do {
        if (volume_has_tissue(geometry, index)) continue;
        voxel_center(geometry, index, center);
        if (squared_distance(center, position) > bound * bound) continue;
        for (size_t step = 0; step < STEPS; step++) {
            if (only_step != STEPS && step != only_step) continue;
            const Crossing crossing = step_crossing(exterior, index, step);
            if (isinf(crossing.passage.distance)) continue;
            const Sample sample = sample_at(geometry, position, index, step, crossing);
            if (sample.square >= best->square || !is_exterior(exterior, index)) continue;
            *best = sample;
            bound = sqrt(best->square) + cell;
        }
    } while (next_voxel(box, index));
}

/* Searches ever larger boxes, until no voxel beyond can be nearer. */
static Sample nearest_sample(Exterior *exterior, const double position[3]) {
    const Geometry *geometry = exterior->geometry;
    int64_t center[3];
    volume_find_voxel(geometry, position, center);
    for (size_t axis = 0; axis < 3; axis++)
        center[axis] = (int64_t)fmin(fmax((double)center[axis], -1), (double)geometry->size[axis]);
    const double to_center = nearest_in_voxel(geometry, center, position, (double[3]){0});
    double reach = geometry_sizes(geometry).cell;
    Sample best = {.square = INFINITY};
    for (bool is_done = false; !is_done;) {
        const VoxelBox box = box_within(geometry, center, reach, &is_done);
        search_box(exterior, &box, position, STEPS, &best);
        is_done |= best.square <= to_center + reach * reach;
        reach = isinf(best.square) ? 1.5 * reach
                                   : reach / 64 + sqrt(fmax(best.square - to_center, reach * reach));
    }
    return best;
}

/* Moves a point on a whole face off those sides of it at which the surface bends. */
static void leave_rim(const Geometry *geometry, Sample *sample) {
    for (size_t side = 0; side < STEPS; side++) {
        const size_t axis = side / 2;
        if (axis == sample->axis) continue;
        int64_t beside[3] = {sample->index[0], sample->index[1], sample->index[2]};
        beside[axis] += side % 2 ? 1 : -1;
        const bool is_open = !volume_has_tissue(geometry, beside);
        beside[sample->axis] += (int64_t)sample->crossing.passage.normal[sample->axis];
        if (is_open && volume_has_tissue(geometry, beside)) continue;
        const double place = (double)sample->index[axis] + (side % 2 ? 1 - RIM_MARGIN : RIM_MARGIN),
                     limit = geometry->origin[axis] + place * geometry->spacing[axis];
        sample->point[axis] = side % 2 ? fmin(sample->point[axis], limit) : fmax(sample->point[axis], limit);
    }
}

/* Goes at most `length` along the tangent plane and drops back onto the surface. False if that is no nearer.
 */
static bool slide(const Geometry *geometry, const double position[3], double length, Sample *sample) {
    double normal[3], offset[3], point[3];
    unit_vector(sample->crossing.passage.normal, normal);
    difference(sample->point, position, offset);
    const double depth = dot_product(offset, normal);
    for (size_t axis = 0; axis < 3; axis++) point[axis] = position[axis] + depth * normal[axis];
    const double gap = sqrt(squared_distance(point, sample->point));
    for (size_t axis = 0; axis < 3 && gap > length; axis++)
        point[axis] = sample->point[axis] + length / gap * (point[axis] - sample->point[axis]);
    const Passage passage = next_passage(geometry, point, normal, -length, length);
    if (isinf(passage.distance) || !passage.enters) return false;
    for (size_t axis = 0; axis < 3; axis++) point[axis] += passage.distance * normal[axis];
    if (squared_distance(point, position) >= sample->square) return false;
    memcpy(sample->point, point, sizeof point);
    sample->square = squared_distance(point, position);
    sample->crossing.passage = passage;
    return true;
}

static void slide_to_nearest(const Geometry *geometry, const double position[3], Sample *sample) {
    const double *spacing = geometry->spacing, least = fmin(spacing[0], fmin(spacing[1], spacing[2]));
    double length = geometry_sizes(geometry).cell / 2;
    for (size_t i = 0; i < MOST_SLIDES && length > RIM_MARGIN * least; i++)
        if (!slide(geometry, position, length, sample)) length /= 2;
}

/* A shape has its own normal. Steps and fitted planes say little of the slope, so it is averaged over them.
 */
static void find_normal(const Geometry *geometry, const Passage *passage, Foot *foot) {
    unit_vector(passage->normal, foot->inward);
    for (size_t axis = 0; axis < 3; axis++) foot->inward[axis] += 0.0; /* leaves no negative zero */
    if (passage->kind == LINK_PLANE || passage->kind == LINK_QUADRIC) return;
    SurfacePoint nearest = {.is_near = true};
    memcpy(nearest.point, foot->point, sizeof nearest.point);
    memcpy(nearest.inward, foot->inward, sizeof nearest.inward);
    /* A broad, flat face keeps its normal up to its edges. */
    smoothed_normal(&VOXEL_SURFACE, geometry, &nearest, 0, foot->inward);
    if (squared_distance(foot->inward, nearest.inward) == 0) return;
    find_main_axis(geometry, nearest.point, nearest.inward);
    for (size_t pass = 0; pass < 2; pass++) {
        smoothed_normal(&VOXEL_SURFACE, geometry, &nearest, 0, foot->inward);
        memcpy(nearest.inward, foot->inward, sizeof nearest.inward);
    }
}

/* Light along the smoothed normal would graze the side of a stair, and much of it would be reflected. So the
 * point goes to the nearest tread. */
static void step_onto_tread(Exterior *exterior, const double inward[3], Sample *sample) {
    size_t main = sample->axis;
    for (size_t axis = 0; axis < 3; axis++)
        if (fabs(inward[axis]) > fabs(inward[main])) main = axis;
    if (main == sample->axis) return;
    const Geometry *geometry = exterior->geometry;
    const VoxelBox box = box_within(geometry, sample->index, 0, &(bool){false});
    Sample tread = {.square = INFINITY};
    search_box(exterior, &box, sample->point, 2 * main + (inward[main] > 0), &tread);
    if (isinf(tread.square)) return;
    if (!tread.crossing.is_cut) leave_rim(geometry, &tread);
    *sample = tread;
}

static void find_foot(Exterior *exterior, Foot *foot) {
    const Geometry *geometry = exterior->geometry;
    Sample sample = nearest_sample(exterior, foot->position);
    if (isinf(sample.square)) return;
    if (sample.crossing.is_cut)
        slide_to_nearest(geometry, foot->position, &sample);
    else
        leave_rim(geometry, &sample);
    memcpy(foot->point, sample.point, sizeof foot->point);
    find_normal(geometry, &sample.crossing.passage, foot);
    if (sample.crossing.passage.kind == LINK_TISSUE) step_onto_tread(exterior, foot->inward, &sample);
    memcpy(foot->point, sample.point, sizeof foot->point);
}

bool voxels_find_feet(const Geometry *geometry, Foot *feet, size_t count) {
    Exterior exterior = exterior_create(geometry);
    for (size_t i = 0; i < count && !exterior.has_failed; i++) find_foot(&exterior, &feet[i]);
    const bool ok = !exterior.has_failed;
    exterior_free(&exterior);
    return ok;
}
