#include "geometry/voxels/surface.h"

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

/* Returns the squared distance to the nearest point of a voxel. */
static double nearest_in_voxel(const Geometry *geometry, const int64_t index[3], const double position[3],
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

/* The voxels within `reach` of one, as far as the layer just outside the volume. */
static VoxelBox box_within(const Geometry *geometry, const int64_t center[3], double reach, bool *is_whole) {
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

/* The axis along which the share of tissue rises fastest around a point. On an edge z comes
 * first. */
static void find_main_axis(const Geometry *geometry, const double point[3], double inward[3]) {
    int64_t index[3];
    volume_find_voxel(geometry, point, index);
    const VoxelBox box = {{index[0] - 4, index[1] - 4, index[2] - 4},
                          {index[0] + 4, index[1] + 4, index[2] + 4}};
    memcpy(index, box.first, sizeof index);
    double gradient[3] = {0};
    do {
        double offset[3];
        for (size_t axis = 0; axis < 3; axis++)
            offset[axis] =
                (double)index[axis] + 0.5 - (point[axis] - geometry->origin[axis]) / geometry->spacing[axis];
        const double weight =
            volume_has_tissue(geometry, index) ? fmax(0, 9 - dot_product(offset, offset)) : 0;
        for (size_t axis = 0; axis < 3; axis++)
            gradient[axis] += weight * offset[axis] / geometry->spacing[axis];
    } while (next_voxel(&box, index));
    size_t main = 2;
    for (size_t axis = 2; axis-- > 0;)
        if (fabs(gradient[axis]) > fabs(gradient[main]) * (1 + VOXEL_ROUNDING)) main = axis;
    inward[main] = gradient[main] < 0 ? -1 : 1;
}

/* Searches ever larger boxes, until no voxel beyond can be nearer. */
static SurfacePoint nearest_point(const Geometry *geometry, const double position[3]) {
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
    nearest.is_near = isfinite(square);
    for (size_t axis = 0; axis < 3; axis++) {
        const double voxels = fabs(nearest.point[axis] - position[axis]) / spacing[axis];
        nearest.is_near &= voxels <= 1 + VOXEL_ROUNDING;
        if (voxels < VOXEL_ROUNDING) nearest.point[axis] = position[axis];
    }
    if (nearest.is_near) find_main_axis(geometry, nearest.point, nearest.inward);
    return nearest;
}

/* The walk is that of Amanatides and Woo. */
static double nearest_entry(const Geometry *geometry, const double point[3], const double direction[3],
                            double range) {
    double start[3], nearest = INFINITY;
    int64_t index[3];
    for (size_t axis = 0; axis < 3; axis++) start[axis] = point[axis] - range * direction[axis];
    volume_find_voxel(geometry, start, index);
    for (bool was_tissue = volume_has_tissue(geometry, index);;) {
        double distance = INFINITY;
        size_t across = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            if (direction[axis] == 0) continue;
            const double face = geometry->origin[axis] +
                                (double)(index[axis] + (direction[axis] > 0)) * geometry->spacing[axis];
            const double to_face = (face - point[axis]) / direction[axis];
            if (to_face < distance) across = axis;
            distance = fmin(distance, to_face);
        }
        if (distance > fmin(range, fabs(nearest))) return nearest;
        index[across] += direction[across] > 0 ? 1 : -1;
        const bool is_in_tissue = volume_has_tissue(geometry, index);
        if (is_in_tissue && !was_tissue) nearest = distance;
        was_tissue = is_in_tissue;
    }
}

const SurfaceFinder VOXEL_SURFACE = {nearest_point, nearest_entry};
