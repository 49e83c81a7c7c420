/* The faces of a mesh's elements, numbered as in model.h, and which of them are one. */
#ifndef TURBID_GEOMETRY_MESH_FACES_H
#define TURBID_GEOMETRY_MESH_FACES_H

#include "base/error.h"
#include "scene/volume.h"

/* By rising number, so that both elements of a face get the same three. */
void face_nodes(const Mesh *mesh, uint32_t face, uint32_t nodes[3]);

/* Sets the outward unit normal, and returns the area. */
double face_normal(const Mesh *mesh, uint32_t face, double normal[3]);

/* For a loop over all elements. Meshers number the nodes in any order, so it would wait for each. */
static inline void prefetch_later_nodes(const Mesh *mesh, uint64_t element) {
    enum { AHEAD = 8 };
    for (size_t i = 0; i < 4 && element + AHEAD < mesh->element_count; i++)
        __builtin_prefetch(mesh->nodes[mesh->elements[element + AHEAD][i]]);
}

#define NO_FACE UINT32_MAX

/* Sets the entry of each face to the same face as the neighbouring element has it, or to NO_FACE. Elements
 * that are outside are left out. A refusal counts elements from `first_number`. */
bool match_faces(const Volume *volume, uint64_t first_number, uint32_t *twins, TurbidError *error);

#endif
