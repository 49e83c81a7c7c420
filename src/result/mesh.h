/* A mesh in a result: a group with its nodes, elements and labels. */
#ifndef TURBID_RESULT_MESH_H
#define TURBID_RESULT_MESH_H

#include "h5/container.h"
#include "scene/scene.h"

#define MESH_GROUP "/mesh"
#define SWEPT_MESHES_GROUP "/sweep/meshes"

/* Tallies on elements are divided by their volumes, so a sweep that has such tallies stores each of its
 * meshes. This is the count of the meshes in a result. */
size_t stored_mesh_count(const Scene *scene);

typedef struct {
    char text[sizeof SWEPT_MESHES_GROUP "/18446744073709551615"];
} MeshPath;

/* The group of a mesh, numbered as by sweep_volume. */
MeshPath mesh_path(size_t index);

/* Writes them all. A sweep's group must exist. */
void meshes_write(Container *file, const Scene *scene, bool is_shard);
/* Whether the file has the elements that the scene states, which may be any count in a damaged one. */
bool mesh_is_backed(Container *file, size_t index, const Geometry *geometry);
/* Fills the geometry's volume, which has room for all, and checks it against the digest. */
void mesh_read(Container *file, size_t index, const Geometry *geometry);

#endif
