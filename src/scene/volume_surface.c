#include "scene/volume_surface.h"

#include "scene/source.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

/* In voxels. A position that was meant to lie on a face misses it by less. */
static const double ROUNDING = 1e-6;
/* A fit over fewer voxels would take one step of a staircase for the slope. */
static const double LEAST_FIT_VOXELS = 4;
/* The rays that sound a surface, from the centre of a disk to its rim. */
enum { MOST_RAYS = 48 };

/* Tissue goes on behind a wall that no light crosses. */
static bool is_tissue(const Geometry *geometry, const int64_t index[3]) {
    uint64_t voxel = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const int64_t last = (int64_t)geometry->size[axis] - 1;
        const int64_t within = index[axis] < 0 ? 0 : index[axis] > last ? last : index[axis];
        if (within != index[axis] && !is_closed_wall(geometry->walls[index[axis] < 0 ? axis : axis + 3]))
            return false;
        voxel = voxel * geometry->size[axis] + (uint64_t)within;
    }
    return geometry->volume->tissues[voxel];
}

static double in_voxels(const Geometry *geometry, const double position[3], size_t axis) {
    return (position[axis] - geometry->origin[axis]) / geometry->spacing[axis];
}

static void find_voxel(const Geometry *geometry, const double position[3], int64_t index[3]) {
    for (size_t axis = 0; axis < 3; axis++) index[axis] = (int64_t)floor(in_voxels(geometry, position, axis));
}

static double voxel_diagonal(const Geometry *geometry) {
    return sqrt(dot_product(geometry->spacing, geometry->spacing));
}

static double least_spacing(const Geometry *geometry) {
    return fmin(geometry->spacing[0], fmin(geometry->spacing[1], geometry->spacing[2]));
}

/* The voxels from `first` to `last`, both included. */
typedef struct {
    int64_t first[3], last[3];
} VoxelBox;

static VoxelBox box_around(const int64_t center[3], int64_t reach) {
    VoxelBox box;
    for (size_t axis = 0; axis < 3; axis++) {
        box.first[axis] = center[axis] - reach;
        box.last[axis] = center[axis] + reach;
    }
    return box;
}

/* Steps through a box in C order; false after its last voxel. */
static bool next_voxel(const VoxelBox *box, int64_t index[3]) {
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
        if (is_tissue(geometry, index) == nearest->is_inside) continue;
        const double square = nearest_in_voxel(geometry, index, position, point);
        if (square < least) memcpy(nearest->point, point, sizeof point);
        least = fmin(least, square);
    } while (next_voxel(box, index));
    return least;
}

static int64_t clamp_index(const Geometry *geometry, int64_t index, size_t axis) {
    return index < 0 ? 0 : index < (int64_t)geometry->size[axis] ? index : (int64_t)geometry->size[axis] - 1;
}

/* Searches ever larger boxes, until no voxel beyond can be nearer. */
static void find_nearest_tissue(const Geometry *geometry, const double position[3], SurfacePoint *nearest) {
    int64_t center[3];
    find_voxel(geometry, position, center);
    for (size_t axis = 0; axis < 3; axis++) center[axis] = clamp_index(geometry, center[axis], axis);
    const double to_volume = nearest_in_voxel(geometry, center, position, (double[3]){0});
    for (int64_t reach = 2;; reach *= 2) {
        VoxelBox box = box_around(center, reach);
        bool is_whole = true;
        for (size_t axis = 0; axis < 3; axis++) {
            box.first[axis] = clamp_index(geometry, box.first[axis], axis);
            box.last[axis] = clamp_index(geometry, box.last[axis], axis);
            is_whole &= (uint64_t)(box.last[axis] - box.first[axis]) + 1 == geometry->size[axis];
        }
        const double beyond = (double)reach * least_spacing(geometry);
        if (nearest_in_box(geometry, &box, position, nearest) <= to_volume + beyond * beyond || is_whole)
            return;
    }
}

SurfacePoint volume_nearest_surface(const Geometry *geometry, const double position[3]) {
    int64_t index[3];
    find_voxel(geometry, position, index);
    SurfacePoint nearest = {{position[0], position[1], position[2]}, is_tissue(geometry, index), false};
    const VoxelBox around = box_around(index, 2);
    nearest.is_near = isfinite(nearest_in_box(geometry, &around, position, &nearest));
    for (size_t axis = 0; axis < 3; axis++)
        nearest.is_near &=
            fabs(nearest.point[axis] - position[axis]) <= (1 + ROUNDING) * geometry->spacing[axis];
    if (!nearest.is_near && !nearest.is_inside) find_nearest_tissue(geometry, position, &nearest);
    return nearest;
}

/* Of the places within `range` of a point, ahead or behind, where a ray through it enters the tissue: the
 * signed distance to the nearest, or INFINITY. The walk is that of Amanatides and Woo. */
static double nearest_entry(const Geometry *geometry, const double point[3], const double direction[3],
                            double range) {
    double start[3], nearest = INFINITY;
    int64_t index[3];
    for (size_t axis = 0; axis < 3; axis++) start[axis] = point[axis] - range * direction[axis];
    find_voxel(geometry, start, index);
    for (bool was_tissue = is_tissue(geometry, index);;) {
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
        const bool is_in_tissue = is_tissue(geometry, index);
        if (is_in_tissue && !was_tissue) nearest = distance;
        was_tissue = is_in_tissue;
    }
}

/* What rays from a grid of places (u, v) on a disk find: sums for a fit of a plane to their depths d. */
typedef struct {
    double count, u, v, d, uu, uv, vv, ud, vd;
    Depths depths;
    double step; /* between rays */
} Sounding;

static void add_ray(Sounding *sums, double u, double v, double depth) {
    sums->count++;
    sums->u += u;
    sums->v += v;
    sums->d += depth;
    sums->uu += u * u;
    sums->uv += u * v;
    sums->vv += v * v;
    sums->ud += u * depth;
    sums->vd += v * depth;
    sums->depths = (Depths){fmin(sums->depths.least, depth), fmax(sums->depths.greatest, depth)};
}

/* A surface that falls away from the disk's centre more steeply than 2 in 1 is taken for another. */
static Sounding sound(const Geometry *geometry, const double center[3], double frame[3][3], double radius) {
    double extent[3];
    for (size_t axis = 0; axis < 3; axis++)
        extent[axis] = (double)geometry->size[axis] * geometry->spacing[axis];
    radius = fmin(radius, sqrt(dot_product(extent, extent)));
    const int32_t rays = (int32_t)fmin(ceil(2 * radius / least_spacing(geometry)), MOST_RAYS);
    Sounding sums = {.depths = {INFINITY, -INFINITY}, .step = radius / rays};
    for (int32_t i = -rays; i <= rays; i++)
        for (int32_t j = -rays; j <= rays; j++) {
            if (i * i + j * j > rays * rays) continue;
            const double u = i * sums.step, v = j * sums.step;
            double point[3];
            for (size_t axis = 0; axis < 3; axis++)
                point[axis] = center[axis] + u * frame[0][axis] + v * frame[1][axis];
            const double range = 2 * voxel_diagonal(geometry) + 2 * sqrt(u * u + v * v);
            const double depth =
                nearest_entry(geometry, point, frame[2], fmin(range, 1e4 * least_spacing(geometry)));
            if (isfinite(depth)) add_ray(&sums, u, v, depth);
        }
    return sums;
}

static bool is_level(const Geometry *geometry, Depths depths) {
    return depths.greatest - depths.least < ROUNDING * least_spacing(geometry);
}

/* The axis along which most tissue lies around a point, and its sign. On an edge z comes first. */
static size_t main_axis(const Geometry *geometry, const double point[3], double *sign) {
    int64_t index[3];
    find_voxel(geometry, point, index);
    const VoxelBox box = box_around(index, 4);
    memcpy(index, box.first, sizeof index);
    double moment[3] = {0};
    do {
        double offset[3];
        for (size_t axis = 0; axis < 3; axis++)
            offset[axis] = (double)index[axis] + 0.5 - in_voxels(geometry, point, axis);
        const double weight = is_tissue(geometry, index) ? fmax(0, 9 - dot_product(offset, offset)) : 0;
        for (size_t axis = 0; axis < 3; axis++) moment[axis] += weight * offset[axis];
    } while (next_voxel(&box, index));
    size_t main = 2;
    for (size_t axis = 2; axis-- > 0;)
        if (fabs(moment[axis]) > fabs(moment[main]) * (1 + ROUNDING)) main = axis;
    *sign = moment[main] < 0 ? -1 : 1;
    return main;
}

void volume_inward_normal(const Geometry *geometry, const double point[3], double radius, double normal[3]) {
    double frame[3][3] = {{0}}, sign = 1;
    const size_t main = main_axis(geometry, point, &sign);
    frame[0][(main + 1) % 3] = frame[1][(main + 2) % 3] = 1;
    frame[2][main] = sign;
    memcpy(normal, frame[2], sizeof frame[2]);
    const Sounding sums =
        sound(geometry, point, frame, fmax(radius, LEAST_FIT_VOXELS * voxel_diagonal(geometry)));
    if (is_level(geometry, sums.depths)) return;
    const double uu = sums.uu - sums.u * sums.u / sums.count, uv = sums.uv - sums.u * sums.v / sums.count,
                 vv = sums.vv - sums.v * sums.v / sums.count, ud = sums.ud - sums.u * sums.d / sums.count,
                 vd = sums.vd - sums.v * sums.d / sums.count, determinant = uu * vv - uv * uv;
    if (!(determinant > ROUNDING * uu * vv)) return;
    normal[(main + 1) % 3] = (vd * uv - ud * vv) / determinant;
    normal[(main + 2) % 3] = (ud * uv - vd * uu) / determinant;
    unit_vector(normal, normal);
}

Depths volume_surface_depths(const Geometry *geometry, const double center[3], double frame[3][3],
                             double radius) {
    const Sounding sums = sound(geometry, center, frame, radius);
    if (sums.count == 0) return sums.depths;
    if (is_level(geometry, sums.depths)) return (Depths){sums.depths.least, sums.depths.least};
    const double between_rays = voxel_diagonal(geometry) + 2 * sums.step;
    return (Depths){sums.depths.least - between_rays, sums.depths.greatest + between_rays};
}
