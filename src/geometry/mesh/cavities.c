/* Faces that share nodes form closed shells. With its normals pointing out of the tissue, the shell of a
 * cavity encloses a negative volume. */
#include "geometry/mesh/cavities.h"

#include "geometry/mesh/faces.h"
#include "geometry/mesh/tables.h"
#include "scene/vector.h"

#include <stdlib.h>

/* A node in a union-find forest. */
typedef struct {
    uint32_t parent; /* 0 for a root, else 1 + its number */
    double volume;   /* in a root: that of the shell */
} ShellNode;

static uint32_t root_of(ShellNode *forest, uint32_t node) {
    while (forest[node].parent) {
        const uint32_t parent = forest[node].parent - 1;
        if (forest[parent].parent) forest[node].parent = forest[parent].parent;
        node = parent;
    }
    return node;
}

/* Returns the root of the face's shell. */
static uint32_t join_face(const Mesh *mesh, uint32_t face, ShellNode *forest) {
    uint32_t nodes[3];
    face_nodes(mesh, face, nodes);
    const uint32_t root = root_of(forest, nodes[0]);
    for (size_t i = 1; i < 3; i++) {
        const uint32_t other = root_of(forest, nodes[i]);
        if (other != root) forest[other].parent = root + 1;
    }
    return root;
}

/* The signed volume of the pyramid between a face and the root of its shell. */
static void add_pyramid(const Mesh *mesh, uint32_t face, ShellNode *forest) {
    uint32_t nodes[3];
    face_nodes(mesh, face, nodes);
    const uint32_t root = root_of(forest, nodes[0]);
    double normal[3], offset[3];
    const double area = face_normal(mesh, face, normal);
    difference(mesh->nodes[nodes[0]], mesh->nodes[root], offset);
    forest[root].volume += area * dot_product(offset, normal) / 3;
}

bool *mark_cavity_faces(const Geometry *geometry) {
    const Mesh *mesh = &geometry->volume->mesh;
    const MeshModel *model = &mesh_tables(geometry)->model;
    const OuterFace *faces = GEOMETRY_ARRAY(model, OuterFace, outer_faces);
    const uint32_t count = model->surface.count;
    ShellNode *forest = calloc(mesh->node_count, sizeof *forest);
    bool *marks = forest ? calloc(count + 1, sizeof *marks) : NULL;
    if (marks) {
        for (uint32_t i = 0; i < count; i++) join_face(mesh, faces[i].face, forest);
        for (uint32_t i = 0; i < count; i++) add_pyramid(mesh, faces[i].face, forest);
        for (uint32_t i = 0; i < count; i++)
            marks[i] = forest[join_face(mesh, faces[i].face, forest)].volume < 0;
    }
    free(forest);
    return marks;
}
