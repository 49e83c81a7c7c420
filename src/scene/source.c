#include "scene/source.h"

#include <math.h>
#include <string.h>

void unit_vector(const double given[3], double unit[3]) {
    const double largest = fmax(fabs(given[0]), fmax(fabs(given[1]), fabs(given[2])));
    const double x = given[0] / largest, y = given[1] / largest, z = given[2] / largest;
    for (size_t i = 0; i < 3; i++) unit[i] = given[i] / largest / sqrt(x * x + y * y + z * z);
}

static void cross(const double a[3], const double b[3], double product[3]) {
    for (size_t i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

void source_line(const Source *source, double line[3]) {
    for (size_t i = 0; i < 3; i++)
        line[i] = source->type == SOURCE_LINE ? source->end[i] - source->position[i] : 0;
}

void source_center(const Source *source, double center[3]) {
    source_line(source, center);
    for (size_t i = 0; i < 3; i++) center[i] = source->position[i] + center[i] / 2;
}

bool source_frame(const Source *source, double frame[3][3]) {
    double line[3], across[3];
    unit_vector(source->direction, frame[2]);
    source_line(source, line);
    if (source->type != SOURCE_LINE) memcpy(line, source->x_axis, sizeof line);
    if (!is_zero_vector(line)) unit_vector(line, line);
    cross(frame[2], line, across);
    const bool follows_line = fabs(across[0]) + fabs(across[1]) + fabs(across[2]) > 1e-9;
    if (!follows_line) cross((const double[]){0, 0, 1}, frame[2], across);
    if (is_zero_vector(across)) {
        memcpy(frame[0], (const double[]){1, 0, 0}, sizeof frame[0]);
        memcpy(frame[1], (const double[]){0, 1, 0}, sizeof frame[1]);
        return false;
    }
    unit_vector(across, frame[1]);
    cross(frame[1], frame[2], frame[0]);
    return follows_line;
}

double cylinder_point_excess(double radius, const double point[3]) {
    const double excess = point[0] * point[0] + point[1] * point[1] - radius * radius;
    return fabs(excess) < 1e-12 * radius * radius ? 0 : excess; /* on the surface, but for rounding */
}

static double index_in_voxels(const Scene *scene, const double point[3]) {
    const Geometry *geometry = &scene->geometry;
    uint64_t voxel = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const double place = (point[axis] - geometry->origin[axis]) / geometry->spacing[axis];
        if (place <= 0 || place >= (double)geometry->size[axis]) return geometry->n_outside;
        voxel = voxel * geometry->size[axis] + (uint64_t)place;
    }
    const size_t tissue = volume_tissue(geometry->volume, voxel);
    return tissue ? scene_region_medium(scene, tissue - 1)->n : geometry->n_outside;
}

double index_at(const Scene *scene, const double point[3]) {
    const Geometry *geometry = &scene->geometry;
    if (geometry->type == GEOMETRY_CYLINDER && cylinder_point_excess(geometry->radius, point) >= 0)
        return geometry->n_outside;
    if (geometry->type == GEOMETRY_VOXELS) return index_in_voxels(scene, point);
    if (geometry->type != GEOMETRY_LAYERS) return scene_region_medium(scene, 0)->n;
    if (point[2] <= 0) return geometry->n_above;
    double bottom = 0;
    for (size_t i = 0; i < geometry->layer_count; i++) {
        bottom += geometry->layers[i].thickness;
        if (point[2] < bottom) return scene_region_medium(scene, i)->n;
    }
    return geometry->n_below;
}

double index_beside(const Scene *scene, const Source *source, double side) {
    const double *from = source->position, step = 1e-10 * (1 + fabs(from[0]) + fabs(from[1]) + fabs(from[2]));
    double ahead[3];
    unit_vector(source->direction, ahead);
    for (size_t i = 0; i < 3; i++) ahead[i] = from[i] + side * step * ahead[i];
    return index_at(scene, ahead);
}

double orders_power(const NumberTable *orders) {
    double power = 0;
    for (size_t i = 0; i < orders->rows; i++) power += orders->values[i * ORDER_COLUMNS + ORDER_POWER];
    return power;
}
