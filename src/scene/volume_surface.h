/* The surface between the tissue of a geometry of voxels and the outside. All of this needs the volume. */
#ifndef TURBID_SCENE_VOLUME_SURFACE_H
#define TURBID_SCENE_VOLUME_SURFACE_H

#include "scene/scene.h"

typedef struct {
    double point[3];
    bool is_inside; /* of tissue: the position that was asked about */
    bool is_near;   /* the point is within a voxel of that position along each axis */
} SurfacePoint;

/* From deep in the tissue it does not search, and `point` is then the position itself. */
SurfacePoint volume_nearest_surface(const Geometry *geometry, const double position[3]);

/* The unit normal into the tissue, of the plane that fits the voxels' faces within `radius` of a point on
 * them. */
void volume_inward_normal(const Geometry *geometry, const double point[3], double radius, double normal[3]);

/* How far ahead of a disk the surface lies that faces it. Both are equal if that is parallel to the disk. */
typedef struct {
    double least, greatest; /* the first is above the second if there is no such surface */
} Depths;

/* The disk has the axes `frame`: two across it, and the way that it looks. */
Depths volume_surface_depths(const Geometry *geometry, const double center[3], double frame[3][3],
                             double radius);

#endif
