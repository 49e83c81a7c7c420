/* The smooth surface that the faces of voxels stand for, under a detector. */
#ifndef TURBID_GEOMETRY_VOXELS_PATCH_H
#define TURBID_GEOMETRY_VOXELS_PATCH_H

#include "scene/scene.h"

/* A piece of the surface, as far as it is joined to a point on it. */
typedef struct {
    double normal[3]; /* of the plane that fits its faces best, into the tissue */
    /* How far its faces lie beyond that point, along the normal. Both are equal where it is level. */
    double least_depth, greatest_depth;
    double roughness; /* the height of its steps; 0 where it is level */
} Patch;

Patch volume_patch(const Geometry *geometry, const double point[3], double radius);

#endif
