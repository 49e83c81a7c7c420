/* The nodes and tetrahedra of a mesh. */
#ifndef TURBID_SCENE_MESH_H
#define TURBID_SCENE_MESH_H

#include <stdbool.h>
#include <stdint.h>

/* The kernel numbers the faces of all elements in 31 bits. */
#define MAX_ELEMENTS UINT64_C(500000000)
#define MAX_NODES_IN_MESH UINT64_C(500000000)

/* Zeroed, it is empty. Both arrays are from malloc. */
typedef struct {
    uint64_t node_count, element_count;
    double (*nodes)[3];
    uint32_t (*elements)[4]; /* their nodes, counted from 0 */
} Mesh;

/* Zeros for the counts that it has. False when memory runs out. */
bool mesh_allocate(Mesh *mesh);
void mesh_free(Mesh *mesh);

/* Positive if, seen from the fourth node, the first three run anticlockwise, as in VTK. */
double element_volume(const Mesh *mesh, uint64_t element);
void element_center(const Mesh *mesh, uint64_t element, double center[3]);
/* Its least and greatest coordinate along an axis, which is 0 for x. */
void element_span(const Mesh *mesh, uint64_t element, uint32_t axis, double span[2]);

#endif
