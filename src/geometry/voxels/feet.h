/* The nearest points of the outer surface of a volume. */
#ifndef TURBID_GEOMETRY_VOXELS_FEET_H
#define TURBID_GEOMETRY_VOXELS_FEET_H

#include "scene/geometry_kind.h"

/* As `find_feet` in a GeometryKind. */
bool voxels_find_feet(const Geometry *geometry, Foot *feet, size_t count);

#endif
