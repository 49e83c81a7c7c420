/* Meshes for tests: a box from the origin, cut into cubes of 6 tetrahedra each.
 *
 *     const char *geometry = mesh_keys(&(BoxMesh){{4, 4, 4}, .side = 1}, "box");
 *     simulate("geometry: {%s, labels: {1: gel}}\n...", geometry); */
#ifndef TURBID_TEST_MESHES_H
#define TURBID_TEST_MESHES_H

#include "scene/image.h"

enum { ELEMENTS_PER_CUBE = 6 };

typedef struct {
    uint32_t cubes[3];
    double side; /* of a cube */
    /* Nodes move by up to this share of a side along each axis, but stay on the box's faces. Up to 0.15 no
     * element turns over. */
    double jitter;
    uint64_t seed;
    uint16_t (*label_at)(const double point[3]); /* gets the centre of each cube; by default all are 1 */
} BoxMesh;

/* Element e lies in cube e / 6, and cubes are in C order. Half of the elements are inverted. The caller frees
 * the image. */
Image box_mesh(const BoxMesh *box);
/* Writes MMC's node_NAME.dat and elem_NAME.dat into the test's folder. */
void mesh_write_dat(const Image *image, const char *name);
/* Does both, and returns "type: mesh, nodes: PATH, elements: PATH", which lives until the test ends. */
const char *mesh_keys(const BoxMesh *box, const char *name);

#endif
