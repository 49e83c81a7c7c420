/* One medium in a cylinder around the z axis, without end along it. */
#include "geometry/cylinder/cylinder.h"
#include "scene/detector.h"
#include "scene/geometry_kind.h"
#include "scene/keys.h"

#include <math.h>

/* A position on the surface that is typed with four digits misses it by less than this share of the radius.
 */
static const double CONTACT_TOLERANCE = 1e-3;

static const Key KEYS[] = {
    {OWN_KEY(Geometry, Cylinder, radius, REAL_VALUE), .required = true, SIZE},
    {KEY(Geometry, medium, MEDIUM_VALUE), .required = true},
    {KEY(Geometry, n_outside, REAL_VALUE), REFRACTIVE_INDEX},
    {0},
};

double cylinder_point_excess(double radius, const double point[3]) {
    const double excess = point[0] * point[0] + point[1] * point[1] - radius * radius;
    return fabs(excess) < 1e-12 * radius * radius ? 0 : excess; /* on the surface, but for rounding */
}

static GeometrySizes sizes(const Geometry *geometry) {
    return (GeometrySizes){.width = 2 * cylinder_radius(geometry), .escape = 2 * cylinder_radius(geometry)};
}

static double faces_per_length(const Geometry *geometry, size_t region) {
    (void)region;
    return 1 / cylinder_radius(geometry);
}

static void extent(const Geometry *geometry, const Axis *axis, AxisKind kind, double span[2]) {
    const bool is_across = kind == AXIS_X || kind == AXIS_Y;
    const bool is_coaxial = kind == AXIS_R && axis->center[0] == 0 && axis->center[1] == 0;
    if (is_across) span[0] = -cylinder_radius(geometry);
    if (is_across || is_coaxial) span[1] = cylinder_radius(geometry);
}

static Material material_in_cylinder(const Scene *scene, const double point[3]) {
    const Geometry *geometry = &scene->geometry;
    return cylinder_point_excess(cylinder_radius(geometry), point) >= 0 ? (Material){.n = geometry->n_outside}
                                                                        : region_material(scene, 0);
}

/* Returns the distance to the axis. */
static double towards_axis(const double position[3], double inward[3]) {
    const double from_axis = sqrt(position[0] * position[0] + position[1] * position[1]);
    for (size_t axis = 0; axis < 2 && from_axis > 0; axis++) inward[axis] = 0 - position[axis] / from_axis;
    return from_axis;
}

static DetectorPlace place_detector(const Geometry *geometry, const Detector *detector, double inward[3]) {
    return detector_place_at_height(towards_axis(detector->position, inward) - cylinder_radius(geometry),
                                    CONTACT_TOLERANCE * cylinder_radius(geometry));
}

static bool find_feet(const Geometry *geometry, Foot *feet, size_t count) {
    for (Foot *foot = feet; foot < feet + count; foot++) {
        towards_axis(foot->position, foot->inward);
        for (size_t axis = 0; axis < 2; axis++)
            foot->point[axis] = 0 - cylinder_radius(geometry) * foot->inward[axis];
        foot->point[2] = foot->position[2];
    }
    return true;
}

const GeometryKind cylinder_geometry = {
    .name = "cylinder",
    .has_surface = true,
    .keys = KEYS,
    .sizes = sizes,
    .faces_per_length = faces_per_length,
    .extent = extent,
    .material_at = material_in_cylinder,
    .place_detector = place_detector,
    .find_feet = find_feet,
};
