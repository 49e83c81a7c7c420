#include "geometry/common/patch.h"

#include "scene/source.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

/* A fit over fewer voxels would take one step of a staircase for the slope. */
static const double LEAST_FIT_VOXELS = 4;
/* A true surface is probed as finely as if a detector's radius had so many voxels. */
static const double DETAILS_IN_RADIUS = 8;
/* The rays that probe a surface, from the centre of their grid to its rim. */
enum { MOST_RAYS = 48, GRID_SIDE = 2 * MOST_RAYS + 1 };

/* Parallel rays from a grid of places (u, v) on an ellipse, and the depths d at which they meet the surface.
 */
typedef struct {
    const SurfaceFinder *finder;
    const Geometry *geometry;
    const double *center;
    double spacing[3];  /* of the voxels; on a true surface, the detail that matters */
    double frame[3][3]; /* along u, v and d */
    int32_t rays[2];    /* from the centre to the rim */
    double steps[2];
    double depths[GRID_SIDE][GRID_SIDE]; /* INFINITY where the surface has not been found */
    int16_t found[GRID_SIDE * GRID_SIDE][2];
    size_t found_count;
    double least, greatest;
} Probe;

/* A voxel's width along a unit vector. */
static double voxel_width(const Probe *probe, const double along[3]) {
    return dot_product((const double[]){fabs(along[0]), fabs(along[1]), fabs(along[2])}, probe->spacing);
}

/* Looks for the surface within `range` of a depth. */
static void cast_ray(Probe *probe, int32_t i, int32_t j, double near, double range) {
    const double u = (double)i / probe->rays[0], v = (double)j / probe->rays[1];
    if (u * u + v * v > 1 || isfinite(probe->depths[MOST_RAYS + i][MOST_RAYS + j])) return;
    double point[3];
    for (size_t axis = 0; axis < 3; axis++)
        point[axis] = probe->center[axis] + i * probe->steps[0] * probe->frame[0][axis] +
                      j * probe->steps[1] * probe->frame[1][axis] + near * probe->frame[2][axis];
    const double depth = near + probe->finder->nearest_entry(probe->geometry, point, probe->frame[2], range);
    if (!isfinite(depth)) return;
    probe->depths[MOST_RAYS + i][MOST_RAYS + j] = depth;
    probe->found[probe->found_count][0] = (int16_t)i;
    probe->found[probe->found_count++][1] = (int16_t)j;
    probe->least = fmin(probe->least, depth);
    probe->greatest = fmax(probe->greatest, depth);
}

/* Follows the surface outwards from the centre. It has ended, as at a groove, where it jumps by more than a
 * staircase of slope 2 can, and more than it has curved away so far. */
static void follow_surface(Probe *probe, const double radii[2]) {
    const double width = voxel_width(probe, probe->frame[2]);
    double jumps[2];
    for (size_t i = 0; i < 2; i++) {
        const double across = voxel_width(probe, probe->frame[i]);
        probe->rays[i] = (int32_t)fmin(fmax(ceil(2 * radii[i] / across), 2), MOST_RAYS);
        probe->steps[i] = radii[i] / probe->rays[i];
        /* Long voxels must not make a ray walk for ever. */
        jumps[i] = fmin(1.5 * width + 2 * fmax(probe->steps[i], across), 256 * width);
    }
    for (size_t i = 0; i < (size_t)GRID_SIDE * GRID_SIDE; i++)
        probe->depths[i / GRID_SIDE][i % GRID_SIDE] = INFINITY;
    probe->found_count = 0;
    probe->least = INFINITY;
    probe->greatest = -INFINITY;
    /* The centre may lie on an edge, where its own ray just misses. */
    for (int32_t i = 0; i < 9 && !probe->found_count; i++)
        cast_ray(probe, (i / 3 + 1) % 3 - 1, (i + 1) % 3 - 1, 0, 1.5 * width);
    for (size_t next = 0; next < probe->found_count; next++) {
        const int32_t i = probe->found[next][0], j = probe->found[next][1];
        const double depth = probe->depths[MOST_RAYS + i][MOST_RAYS + j];
        const double curving = fmin(fabs(depth), 256 * width);
        for (int32_t side = -1; side <= 1; side += 2) {
            cast_ray(probe, i + side, j, depth, jumps[0] + curving);
            cast_ray(probe, i, j + side, depth, jumps[1] + curving);
        }
    }
}

static bool is_level(const Probe *probe) {
    return probe->greatest - probe->least < VOXEL_ROUNDING * voxel_width(probe, probe->frame[2]);
}

/* The normal of the plane d = a u + b v + c that fits by least squares. */
static void fit_normal(const Probe *probe, double normal[3]) {
    double sum[3] = {0}, products[3][3] = {{0}};
    for (size_t ray = 0; ray < probe->found_count; ray++) {
        const int32_t i = probe->found[ray][0], j = probe->found[ray][1];
        const double place[3] = {i * probe->steps[0], j * probe->steps[1],
                                 probe->depths[MOST_RAYS + i][MOST_RAYS + j]};
        for (size_t k = 0; k < 3; k++) sum[k] += place[k];
        for (size_t k = 0; k < 9; k++) products[k / 3][k % 3] += place[k / 3] * place[k % 3];
    }
    for (size_t k = 0; k < 9; k++)
        products[k / 3][k % 3] -= sum[k / 3] * sum[k % 3] / (double)probe->found_count;
    /* A surface that is one ray wide has no slope across it. */
    const double uu = products[0][0] + VOXEL_ROUNDING * probe->steps[0] * probe->steps[0],
                 vv = products[1][1] + VOXEL_ROUNDING * probe->steps[1] * probe->steps[1],
                 uv = products[0][1];
    const double a = (products[0][2] * vv - products[1][2] * uv) / (uu * vv - uv * uv),
                 b = (products[1][2] * uu - products[0][2] * uv) / (uu * vv - uv * uv);
    for (size_t axis = 0; axis < 3; axis++) {
        const double part = probe->frame[2][axis] - a * probe->frame[0][axis] - b * probe->frame[1][axis];
        normal[axis] = fabs(part) < VOXEL_ROUNDING ? 0 : part;
    }
    unit_vector(normal, normal);
}

/* Completes the frame about its last axis, with the first as near to what it was as can be. */
static void turn_frame(double frame[3][3], const double normal[3]) {
    memcpy(frame[2], normal, sizeof frame[2]);
    cross_product(frame[2], frame[0], frame[1]);
    unit_vector(frame[1], frame[1]);
    cross_product(frame[1], frame[2], frame[0]);
}

static void start_frame(double frame[3][3], const double normal[3]) {
    size_t main = 2;
    for (size_t axis = 0; axis < 2; axis++)
        if (fabs(normal[axis]) > fabs(normal[main])) main = axis;
    memset(frame, 0, sizeof(double[3][3]));
    frame[0][(main + 1) % 3] = 1;
    turn_frame(frame, normal);
    for (size_t i = 0; i < 9; i++) frame[i / 3][i % 3] += 0.0; /* leaves no negative zero */
}

/* The surface within `radius` of a point on it, as far as it is joined to that point. */
static Patch patch_around(const SurfaceFinder *finder, const Geometry *geometry, const SurfacePoint *nearest,
                          double radius) {
    Probe probe = {.finder = finder, .geometry = geometry, .center = nearest->point};
    radius = fmin(radius, geometry_sizes(geometry).width);
    for (size_t axis = 0; axis < 3; axis++)
        probe.spacing[axis] = nearest->is_exact ? radius / DETAILS_IN_RADIUS : geometry->spacing[axis];
    start_frame(probe.frame, nearest->inward);
    double radii[2];
    for (size_t i = 0; i < 2; i++)
        radii[i] = fmax(radius, LEAST_FIT_VOXELS * fmax(voxel_width(&probe, probe.frame[i]),
                                                        voxel_width(&probe, probe.frame[2])));
    follow_surface(&probe, radii);
    Patch patch = {.normal = {probe.frame[2][0], probe.frame[2][1], probe.frame[2][2]}};
    if (is_level(&probe)) {
        if (probe.found_count) patch.least_depth = patch.greatest_depth = probe.least;
        return patch;
    }
    fit_normal(&probe, patch.normal);
    turn_frame(probe.frame, patch.normal);
    follow_surface(&probe, (const double[]){radius, radius});
    const double margin = voxel_width(&probe, patch.normal);
    patch.roughness = nearest->is_exact ? 0 : margin;
    patch.least_depth = fmin(probe.least, 0) - margin;
    patch.greatest_depth = fmax(probe.greatest, 0) + margin;
    return patch;
}

void smoothed_normal(const SurfaceFinder *finder, const Geometry *geometry, const SurfacePoint *nearest,
                     double radius, double inward[3]) {
    const Patch patch = patch_around(finder, geometry, nearest, radius);
    memcpy(inward, patch.normal, sizeof patch.normal);
}

/* Of the least disk that holds it. */
static double outer_radius(const Detector *detector) {
    return detector->radius +
           sqrt(detector->width * detector->width + detector->height * detector->height) / 2;
}

DetectorPlace place_on_surface(const SurfaceFinder *finder, const Geometry *geometry,
                               const Detector *detector, double inward[3]) {
    const SurfacePoint nearest = finder->nearest_point(geometry, detector->position);
    if (nearest.is_near) {
        smoothed_normal(finder, geometry, &nearest, outer_radius(detector), inward);
        return DETECTOR_IN_CONTACT;
    }
    difference(nearest.point, detector->position, inward);
    /* A volume may have no tissue at all. */
    if (is_zero_vector(inward)) inward[2] = 1;
    unit_vector(inward, inward);
    return nearest.is_inside ? DETECTOR_BURIED : DETECTOR_APART;
}

Patch patch_of_surface(const SurfaceFinder *finder, const Geometry *geometry, const Detector *detector,
                       const double inward[3]) {
    const SurfacePoint nearest = finder->nearest_point(geometry, detector->position);
    double direction[3], offset[3];
    unit_vector(detector->direction, direction);
    difference(nearest.point, detector->position, offset);
    /* A tilted detector sees more of the surface. */
    const double reach =
        (outer_radius(detector) + sqrt(dot_product(offset, offset))) / dot_product(direction, inward);
    Patch patch = patch_around(finder, geometry, &nearest, reach);
    patch.least_depth += dot_product(offset, patch.normal);
    patch.greatest_depth += dot_product(offset, patch.normal);
    return patch;
}
