/* The files or arrays that a mesh names, read into an image. */
#include "load/files.h"

#include <limits.h>
#include <stdio.h>

bool mesh_file_read(const Reader *reader, const Node *node, Image *image) {
    char path[PATH_MAX + 1];
    Mesh *mesh = &image->mesh;
    node_path(node_find(node, "nodes"), path, sizeof path);
    FILE *nodes = fopen(path, "r");
    node_path(node_find(node, "elements"), path, sizeof path);
    FILE *elements = fopen(path, "r");
    if (!nodes || !elements ||
        fscanf(nodes, "%*d %lu", &mesh->node_count) + fscanf(elements, "%*d %lu", &mesh->element_count) != 2)
        return refuse_node(reader->error, node, "cannot read the mesh");
    mesh_allocate(mesh);
    image->labels = calloc(mesh->element_count, 2);
    image->first_number = 1;
    for (uint64_t i = 0; i < mesh->node_count; i++)
        TRY(fscanf(nodes, "%*d %lf %lf %lf", mesh->nodes[i], mesh->nodes[i] + 1, mesh->nodes[i] + 2) == 3);
    for (uint64_t i = 0; i < mesh->element_count; i++) {
        uint32_t *e = mesh->elements[i];
        TRY(fscanf(elements, "%*d %u %u %u %u %hu", e, e + 1, e + 2, e + 3, &image->labels[i]) == 5);
        for (size_t j = 0; j < 4; j++) e[j]--;
    }
    return true;
}
