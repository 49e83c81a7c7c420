/* Points and rays in a mesh, for the host. All of this needs the volume. */
#ifndef TURBID_GEOMETRY_MESH_SURFACE_H
#define TURBID_GEOMETRY_MESH_SURFACE_H

#include "geometry/common/patch.h"

/* False outside the tissue. A point on its surface is inside. */
bool mesh_element_at(const Geometry *geometry, const double point[3], uint32_t *element);

extern const SurfaceFinder MESH_SURFACE;
/* As `find_feet` in a GeometryKind. */
bool mesh_find_feet(const Geometry *geometry, Foot *feet, size_t count);

#endif
