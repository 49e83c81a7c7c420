/* What follows from a mesh alone: its planes, neighbours and trees. The host and the kernel share them. */
#ifndef TURBID_GEOMETRY_MESH_TABLES_H
#define TURBID_GEOMETRY_MESH_TABLES_H

#include "geometry/common/arena.h"
#include "geometry/mesh/model.h"
#include "scene/scene.h"

/* Areas count each face once for each of its elements. */
typedef struct {
    double volume, face_area;
    double surface_area; /* of the faces beyond which lies another region */
} RegionMeasures;

typedef struct {
    SharedArena *arrays;
    MeshModel model; /* without what depends on the scene */
    double center[3];
    bool has_voids;           /* some outer face does not lie on the bounding box */
    RegionMeasures regions[]; /* from 0, the outside */
} MeshTables;

/* About what they take for each element. */
enum { TABLE_BYTES_PER_ELEMENT = 96 };

/* Gives the geometry's volume its tables, unless it has them. Refuses elements that do not fit together, and
 * counts those from `first_number`. */
bool mesh_tables_make(const Geometry *geometry, uint64_t first_number, TurbidError *error);

static inline const MeshTables *mesh_tables(const Geometry *geometry) { return geometry->volume->derived; }

#endif
