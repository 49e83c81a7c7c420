/* The part of a surface under a detector, for geometries that need not be convex. */
#ifndef TURBID_GEOMETRY_COMMON_PATCH_H
#define TURBID_GEOMETRY_COMMON_PATCH_H

#include "scene/geometry_kind.h"

/* In voxels. A position that was meant to lie on a face misses it by less. */
#define VOXEL_ROUNDING 1e-6
/* As a share of a face: a Foot keeps so far from its rim, where a pencil beam could miss the tissue. */
#define RIM_MARGIN 1e-3

typedef struct {
    double point[3];
    bool is_inside;   /* of tissue: the position that was asked about */
    bool is_near;     /* a detector at that position is in contact; only then are the next two set */
    bool is_exact;    /* the surface there is a true one, and not made of voxels' faces or fitted to them */
    double inward[3]; /* a unit vector: the normal, or on faces the axis nearest to it */
} SurfacePoint;

/* Both concern the surface between the tissue and the outside. */
typedef struct {
    /* From deep in the tissue it need not search, and `point` is then of no use. */
    SurfacePoint (*nearest_point)(const Geometry *geometry, const double position[3]);
    /* Of the places within `range` of a point, ahead or behind, where a ray through it enters the tissue: the
     * signed distance to the nearest, or INFINITY. */
    double (*nearest_entry)(const Geometry *geometry, const double point[3], const double direction[3],
                            double range);
} SurfaceFinder;

/* Of the plane that fits the surface within `radius` of a point on it, or within a few voxels if that is
 * more. It points into the tissue. */
void smoothed_normal(const SurfaceFinder *finder, const Geometry *geometry, const SurfacePoint *nearest,
                     double radius, double inward[3]);

/* As `place_detector` and `detector_patch` in a GeometryKind. */
DetectorPlace place_on_surface(const SurfaceFinder *finder, const Geometry *geometry,
                               const Detector *detector, double inward[3]);
Patch patch_of_surface(const SurfaceFinder *finder, const Geometry *geometry, const Detector *detector,
                       const double inward[3]);

#endif
