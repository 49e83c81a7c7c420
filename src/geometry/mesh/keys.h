/* The parts of a geometry that is a mesh. docs/meshes.md describes the keys. */
#ifndef TURBID_GEOMETRY_MESH_KEYS_H
#define TURBID_GEOMETRY_MESH_KEYS_H

#include "geometry/common/keys.h"

/* In keys.c. */
extern const Key MESH_KEYS[];

/* In build.c. Unless the scene is a stored one, the first makes the volume. The second is `finish_bulk`. */
bool mesh_finish(const Reader *reader, const Node *node, Geometry *geometry);
bool mesh_finish_bulk(const Geometry *geometry, TurbidError *error);

#endif
