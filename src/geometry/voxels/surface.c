#include "geometry/voxels/surface.h"

#include "geometry/voxels/contents.h"
#include "scene/source.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

bool volume_has_tissue(const Geometry *geometry, const int64_t index[3]) {
    uint64_t voxel = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const int64_t last = (int64_t)geometry->size[axis] - 1;
        const int64_t within = index[axis] < 0 ? 0 : index[axis] > last ? last : index[axis];
        if (within != index[axis] && !is_closed_wall(geometry->walls[index[axis] < 0 ? axis : axis + 3]))
            return false;
        voxel = voxel * geometry->size[axis] + (uint64_t)within;
    }
    return volume_tissue(geometry->volume, voxel);
}

void volume_find_voxel(const Geometry *geometry, const double position[3], int64_t index[3]) {
    for (size_t axis = 0; axis < 3; axis++)
        index[axis] = (int64_t)floor((position[axis] - geometry->origin[axis]) / geometry->spacing[axis]);
}

bool next_voxel(const VoxelBox *box, int64_t index[3]) {
    for (size_t axis = 3; axis-- > 0;) {
        if (++index[axis] <= box->last[axis]) return true;
        index[axis] = box->first[axis];
    }
    return false;
}

double nearest_in_voxel(const Geometry *geometry, const int64_t index[3], const double position[3],
                        double point[3]) {
    double square = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const double low = geometry->origin[axis] + (double)index[axis] * geometry->spacing[axis];
        point[axis] = fmin(fmax(position[axis], low), low + geometry->spacing[axis]);
        square += (point[axis] - position[axis]) * (point[axis] - position[axis]);
    }
    return square;
}

/* Among a box's voxels on the other side of the surface. Returns the squared distance, or INFINITY. */
static double nearest_in_box(const Geometry *geometry, const VoxelBox *box, const double position[3],
                             SurfacePoint *nearest) {
    double least = INFINITY, point[3];
    int64_t index[3] = {box->first[0], box->first[1], box->first[2]};
    do {
        if (volume_has_tissue(geometry, index) == nearest->is_inside) continue;
        const double square = nearest_in_voxel(geometry, index, position, point);
        if (square < least) memcpy(nearest->point, point, sizeof point);
        least = fmin(least, square);
    } while (next_voxel(box, index));
    return least;
}

VoxelBox box_within(const Geometry *geometry, const int64_t center[3], double reach, bool *is_whole) {
    VoxelBox box;
    *is_whole = true;
    for (size_t axis = 0; axis < 3; axis++) {
        const double voxels = ceil(reach / geometry->spacing[axis]) + 1, size = (double)geometry->size[axis];
        box.first[axis] = (int64_t)fmax((double)center[axis] - voxels, -1);
        box.last[axis] = (int64_t)fmin((double)center[axis] + voxels, size);
        *is_whole &= box.last[axis] - box.first[axis] > (int64_t)size;
    }
    return box;
}

void find_main_axis(const Geometry *geometry, const double point[3], double inward[3]) {
    int64_t index[3];
    volume_find_voxel(geometry, point, index);
    /* A ball of 3 of the longest edges. Where those are far longer than the others, it is flattened. */
    const double longest = fmax(geometry->spacing[0], fmax(geometry->spacing[1], geometry->spacing[2]));
    double stretches[3];
    VoxelBox box;
    for (size_t axis = 0; axis < 3; axis++) {
        stretches[axis] = fmin(longest / geometry->spacing[axis], 8);
        box.first[axis] = index[axis] - (int64_t)(3 * stretches[axis]) - 1;
        box.last[axis] = 2 * index[axis] - box.first[axis];
    }
    memcpy(index, box.first, sizeof index);
    double gradient[3] = {0};
    do {
        double offset[3];
        for (size_t axis = 0; axis < 3; axis++)
            offset[axis] = ((double)index[axis] + 0.5 -
                            (point[axis] - geometry->origin[axis]) / geometry->spacing[axis]) /
                           stretches[axis];
        const double weight =
            volume_has_tissue(geometry, index) ? fmax(0, 9 - dot_product(offset, offset)) : 0;
        for (size_t axis = 0; axis < 3; axis++)
            gradient[axis] += weight * offset[axis] / (stretches[axis] * geometry->spacing[axis]);
    } while (next_voxel(&box, index));
    size_t main = 2;
    for (size_t axis = 2; axis-- > 0;)
        if (fabs(gradient[axis]) > fabs(gradient[main]) * (1 + VOXEL_ROUNDING)) main = axis;
    /* Between the centres of voxels there may be only a thin shape, whose own normal then stands. */
    if (is_zero_vector(gradient) && !is_zero_vector(inward)) return;
    memset(inward, 0, sizeof(double[3]));
    inward[main] = gradient[main] < 0 ? -1 : 1;
}

/* Along each axis. It also moves the point onto the position where only rounding parts them. */
static bool is_within_voxel(const Geometry *geometry, const double position[3], double point[3]) {
    bool is_within = true;
    for (size_t axis = 0; axis < 3; axis++) {
        const double voxels = fabs(point[axis] - position[axis]) / geometry->spacing[axis];
        is_within &= voxels <= 1 + VOXEL_ROUNDING;
        if (voxels < VOXEL_ROUNDING) point[axis] = position[axis];
    }
    return is_within;
}

/* Searches ever larger boxes, until no voxel beyond can be nearer. */
static SurfacePoint nearest_face(const Geometry *geometry, const double position[3]) {
    const double *spacing = geometry->spacing;
    int64_t center[3];
    volume_find_voxel(geometry, position, center);
    SurfacePoint nearest = {{position[0], position[1], position[2]},
                            .is_inside = volume_has_tissue(geometry, center)};
    for (size_t axis = 0; axis < 3; axis++)
        center[axis] = (int64_t)fmin(fmax((double)center[axis], -1), (double)geometry->size[axis]);
    const double to_center = nearest_in_voxel(geometry, center, position, (double[3]){0});
    double square = INFINITY, reach = fmin(spacing[0], fmin(spacing[1], spacing[2]));
    for (bool is_done = false; !is_done;) {
        const VoxelBox box = box_within(geometry, center, reach, &is_done);
        square = nearest_in_box(geometry, &box, position, &nearest);
        is_done |= square <= to_center + reach * reach ||
                   (nearest.is_inside && reach * reach > dot_product(spacing, spacing));
        reach *= 2;
    }
    nearest.is_near = isfinite(square) && is_within_voxel(geometry, position, nearest.point);
    if (nearest.is_near) find_main_axis(geometry, nearest.point, nearest.inward);
    return nearest;
}

/* A length that rounding does not reach, and that no part of a shape is thinner than. */
static double hair(const Geometry *geometry) {
    return 1e-5 * fmin(geometry->spacing[0], fmin(geometry->spacing[1], geometry->spacing[2]));
}

/* The search for the nearest point of a surface, by rays from a position. */
typedef struct {
    const Geometry *geometry;
    const double *position;
    double direction[3]; /* of the best ray so far */
    Passage passage;
} RaySearch;

static void try_ray(RaySearch *search, const double towards[3], double range) {
    if (is_zero_vector(towards)) return;
    double direction[3];
    unit_vector(towards, direction);
    const double best = fabs(search->passage.distance);
    const Passage passage = next_passage(search->geometry, search->position, direction,
                                         -hair(search->geometry), fmin(range, best));
    if (!(fabs(passage.distance) < best - hair(search->geometry) / 16)) return;
    search->passage = passage;
    memcpy(search->direction, direction, sizeof direction);
}

static void try_ray_through(RaySearch *search, const double point[3]) {
    double towards[3];
    difference(point, search->position, towards);
    try_ray(search, towards, sqrt(dot_product(towards, towards)) + 2 * geometry_sizes(search->geometry).cell);
}

static void try_cut_voxels(RaySearch *search) {
    const Geometry *geometry = search->geometry;
    const Cuts *cuts = &geometry->volume->cuts;
    double least = INFINITY;
    /* The rays go through ever nearer voxels. A stride that is prime visits them in a scattered order, so few
     * do. */
    for (uint64_t i = 0; i < cuts->voxel_count; i++) {
        const uint64_t voxel = cuts->voxels[i * UINT64_C(2147483647) % cuts->voxel_count].voxel,
                       at[3] = {VOXEL_AT(voxel, geometry->size)};
        double center[3], offset[3];
        for (size_t axis = 0; axis < 3; axis++)
            center[axis] = geometry->origin[axis] + ((double)at[axis] + 0.5) * geometry->spacing[axis];
        difference(center, search->position, offset);
        if (dot_product(offset, offset) >= least) continue;
        try_ray_through(search, center);
        least = dot_product(offset, offset);
    }
}

/* Rays along the axes and diagonals find a surface that is near. The best is then turned towards the normal.
 */
static SurfacePoint nearest_cut(const Geometry *geometry, const double position[3], SurfacePoint nearest) {
    RaySearch search = {geometry, position, .passage.distance = INFINITY};
    for (int32_t i = 1; i < 27; i++) {
        const int32_t steps[3] = {(i / 9 + 1) % 3 - 1, (i / 3 + 1) % 3 - 1, (i + 1) % 3 - 1};
        try_ray(&search, (const double[]){steps[0], steps[1], steps[2]}, 2 * geometry_sizes(geometry).cell);
    }
    if (isinf(search.passage.distance)) {
        if (nearest.is_inside) return (SurfacePoint){.is_inside = true};
        try_ray_through(&search, nearest.point);
        try_cut_voxels(&search);
    }
    if (isinf(search.passage.distance)) return nearest;
    for (size_t i = 0; i < 16; i++) {
        const double *normal = search.passage.normal, *ray = search.direction, share = i % 2 ? 1 : 0.25;
        try_ray(&search,
                (const double[]){ray[0] + share * (normal[0] - ray[0]), ray[1] + share * (normal[1] - ray[1]),
                                 ray[2] + share * (normal[2] - ray[2])},
                INFINITY);
    }
    const Passage *passage = &search.passage;
    for (size_t axis = 0; axis < 3; axis++) {
        nearest.point[axis] = position[axis] + passage->distance * search.direction[axis];
        nearest.inward[axis] = passage->enters ? passage->normal[axis] : 0 - passage->normal[axis];
    }
    unit_vector(nearest.inward, nearest.inward);
    nearest.is_near = is_within_voxel(geometry, position, nearest.point);
    nearest.is_exact = passage->kind == LINK_PLANE || passage->kind == LINK_QUADRIC;
    /* A ray may have met a step of a staircase, or one between two fitted planes, which says nothing of the
     * slope. */
    if (!nearest.is_exact) find_main_axis(geometry, nearest.point, nearest.inward);
    return nearest;
}

/* Where voxels are long, the surface may be within one of them although its nearest point is not. */
static SurfacePoint near_along_axes(const Geometry *geometry, const double position[3],
                                    SurfacePoint nearest) {
    double least = 1 + VOXEL_ROUNDING;
    for (size_t i = 0; i < 6; i++) {
        const size_t axis = i / 2;
        double direction[3] = {0};
        direction[axis] = i % 2 ? 1 : -1;
        const double distance =
            next_passage(geometry, position, direction, 0, least * geometry->spacing[axis]).distance;
        if (isinf(distance)) continue;
        least = distance / geometry->spacing[axis];
        nearest = (SurfacePoint){{position[0], position[1], position[2]}, nearest.is_inside, .is_near = true};
        nearest.point[axis] += distance * direction[axis];
        find_main_axis(geometry, nearest.point, nearest.inward);
    }
    return nearest;
}

static SurfacePoint nearest_point(const Geometry *geometry, const double position[3]) {
    SurfacePoint nearest = nearest_face(geometry, position);
    int64_t index[3];
    volume_find_voxel(geometry, position, index);
    if (voxel_root(geometry, index)) nearest.is_inside = voxels_tissue_at(geometry, position);
    if (geometry->volume->cuts.voxel_count) nearest = nearest_cut(geometry, position, nearest);
    return nearest.is_near ? nearest : near_along_axes(geometry, position, nearest);
}

static double nearest_entry(const Geometry *geometry, const double point[3], const double direction[3],
                            double range) {
    double nearest = INFINITY, from = -range;
    for (;;) {
        const Passage passage = next_passage(geometry, point, direction, from, fmin(range, fabs(nearest)));
        if (isinf(passage.distance)) return nearest;
        if (passage.enters) nearest = passage.distance;
        from = fmax(from, passage.distance) + hair(geometry);
    }
}

const SurfaceFinder VOXEL_SURFACE = {nearest_point, nearest_entry};
