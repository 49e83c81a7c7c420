/* The one list of geometries. Each NAME is a folder, whose kind.c defines `const GeometryKind NAME_geometry`.
 */
#ifndef TURBID_GEOMETRY_LIST_H
#define TURBID_GEOMETRY_LIST_H

#define EACH_GEOMETRY(apply) apply(infinite) apply(cylinder) apply(layers) apply(voxels)

#endif
