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

void element_center(const Mesh *mesh, uint64_t element, double center[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        center[axis] = 0;
        for (size_t i = 0; i < 4; i++) center[axis] += mesh->nodes[mesh->elements[element][i]][axis] / 4;
    }
}

void element_span(const Mesh *mesh, uint64_t element, uint32_t axis, double span[2]) {
    span[0] = span[1] = mesh->nodes[mesh->elements[element][0]][axis];
    for (size_t i = 1; i < 4; i++) {
        const double coordinate = mesh->nodes[mesh->elements[element][i]][axis];
        if (coordinate < span[0]) span[0] = coordinate;
        if (coordinate > span[1]) span[1] = coordinate;
    }
}
