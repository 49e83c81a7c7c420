/* Tells the walls of a mesh's closed cavities from its outer surface. */
#ifndef TURBID_GEOMETRY_MESH_CAVITIES_H
#define TURBID_GEOMETRY_MESH_CAVITIES_H

#include "scene/scene.h"

/* A flag for each of the model's `outer_faces`. The caller frees them; NULL when memory runs out. */
bool *mark_cavity_faces(const Geometry *geometry);

#endif
