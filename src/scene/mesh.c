#include "scene/mesh.h"

#include "scene/vector.h"

#include <stdlib.h>

bool mesh_allocate(Mesh *mesh) {
    mesh->nodes = calloc(mesh->node_count, sizeof *mesh->nodes);
    mesh->elements = calloc(mesh->element_count, sizeof *mesh->elements);
    return mesh->nodes && mesh->elements;
}

void mesh_free(Mesh *mesh) {
    free(mesh->nodes);
    free(mesh->elements);
    *mesh = (Mesh){0};
}

double element_volume(const Mesh *mesh, uint64_t element) {
    const uint32_t *corners = mesh->elements[element];
    double edges[3][3], normal[3];
    for (size_t i = 0; i < 3; i++) difference(mesh->nodes[corners[i + 1]], mesh->nodes[corners[0]], edges[i]);
    cross_product(edges[0], edges[1], normal);
    return dot_product(normal, edges[2]) / 6;
}
