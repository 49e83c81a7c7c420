/* The one list of geometries. Each NAME is a folder: its kind.c defines `const GeometryKind NAME_geometry`
 * for the host, and its model.[ch] and lanes.h serve the kernel. */
#ifndef TURBID_GEOMETRY_LIST_H
#define TURBID_GEOMETRY_LIST_H

#include "geometry/cylinder/model.h"
#include "geometry/infinite/model.h"
#include "geometry/layers/model.h"
#include "geometry/mesh/model.h"
#include "geometry/smooth/model.h"
#include "geometry/voxels/model.h"

#define EACH_GEOMETRY_KIND(apply) apply(infinite) apply(cylinder) apply(layers) apply(voxels) apply(mesh)
/* Voxels that true surfaces cut have a kernel of their own, so that the others pay nothing for those. It has
 * no kind.c. */
#define EACH_GEOMETRY(apply) EACH_GEOMETRY_KIND(apply) apply(smooth)

#endif
