#include "scene/detector.h"

#include "geometry/voxels/surface.h"
#include "scene/source.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

/* A position that is meant to lie on a surface may miss it by this share of the geometry's size: by rounding
 * in a sum of layers, and on a cylinder by being typed with four digits. */
static const double LAYERS_TOLERANCE = 1e-9, CYLINDER_TOLERANCE = 1e-3;

/* `height` is above the surface. */
static DetectorPlace place_at(double height, double tolerance) {
    if (fabs(height) <= tolerance) return DETECTOR_IN_CONTACT;
    return height < 0 ? DETECTOR_BURIED : DETECTOR_APART;
}

static DetectorPlace place_on_layers(const Geometry *geometry, double z, double inward[3]) {
    const double depth = layer_top(geometry, geometry->layer_count);
    const bool is_at_top = z <= depth / 2;
    inward[2] = is_at_top ? 1 : -1;
    return is_at_top ? place_at(-z, 0) : place_at(z - depth, LAYERS_TOLERANCE * depth);
}

static DetectorPlace place_on_cylinder(const Geometry *geometry, const double position[3], double inward[3]) {
    const double from_axis = sqrt(position[0] * position[0] + position[1] * position[1]);
    for (size_t axis = 0; axis < 2 && from_axis > 0; axis++) inward[axis] = 0 - position[axis] / from_axis;
    return place_at(from_axis - geometry->radius, CYLINDER_TOLERANCE * geometry->radius);
}

/* Of the least disk that holds it. */
static double outer_radius(const Detector *detector) {
    return detector->radius +
           sqrt(detector->width * detector->width + detector->height * detector->height) / 2;
}

static DetectorPlace place_on_voxels(const Geometry *geometry, const Detector *detector, double inward[3]) {
    const SurfacePoint nearest = volume_nearest_surface(geometry, detector->position);
    if (nearest.is_near) {
        const Patch patch = volume_patch(geometry, nearest.point, outer_radius(detector));
        memcpy(inward, patch.normal, sizeof patch.normal);
        return DETECTOR_IN_CONTACT;
    }
    for (size_t axis = 0; axis < 3; axis++) inward[axis] = nearest.point[axis] - detector->position[axis];
    /* A volume may have no tissue at all. */
    if (is_zero_vector(inward)) inward[2] = 1;
    unit_vector(inward, inward);
    return nearest.is_inside ? DETECTOR_BURIED : DETECTOR_APART;
}

DetectorPlace detector_place(const Geometry *geometry, const Detector *detector, double inward[3]) {
    inward[0] = inward[1] = inward[2] = 0;
    switch (geometry->type) {
    case GEOMETRY_LAYERS: return place_on_layers(geometry, detector->position[2], inward);
    case GEOMETRY_CYLINDER: return place_on_cylinder(geometry, detector->position, inward);
    case GEOMETRY_VOXELS: return place_on_voxels(geometry, detector, inward);
    default: return DETECTOR_BURIED;
    }
}

bool detector_frame(const Detector *detector, double frame[3][3]) {
    unit_vector(detector->direction, frame[2]);
    double along[3] = {0}, across[3];
    if (is_zero_vector(detector->x_axis))
        along[fabs(frame[2][0]) > 0.7] = 1; /* any will do for a disk */
    else
        unit_vector(detector->x_axis, along);
    cross_product(frame[2], along, across);
    if (dot_product(across, across) < 1e-12) return false;
    unit_vector(across, frame[1]);
    cross_product(frame[1], frame[2], frame[0]);
    return true;
}

Patch detector_patch(const Geometry *geometry, const Detector *detector) {
    Patch patch = {.least_depth = -INFINITY, .greatest_depth = INFINITY};
    detector_place(geometry, detector, patch.normal);
    /* Of a convex body, all that faces the detector is one surface. */
    if (geometry->type != GEOMETRY_VOXELS) return patch;
    const SurfacePoint nearest = volume_nearest_surface(geometry, detector->position);
    double direction[3], offset[3];
    unit_vector(detector->direction, direction);
    for (size_t axis = 0; axis < 3; axis++) offset[axis] = nearest.point[axis] - detector->position[axis];
    /* A tilted detector sees more of the surface. */
    const double reach =
        (outer_radius(detector) + sqrt(dot_product(offset, offset))) / dot_product(direction, patch.normal);
    patch = volume_patch(geometry, nearest.point, reach);
    patch.least_depth += dot_product(offset, patch.normal);
    patch.greatest_depth += dot_product(offset, patch.normal);
    return patch;
}
