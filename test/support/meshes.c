#include "support/meshes.h"

#include "support/command.h"
#include "support/random.h"

#include <check.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

static void place_nodes(const BoxMesh *box, const Mesh *mesh) {
    TestRandom random = {.seed = box->seed};
    for (uint64_t node = 0; node < mesh->node_count; node++) {
        uint64_t rest = node;
        for (size_t axis = 3; axis-- > 0; rest /= box->cubes[axis] + 1) {
            const uint64_t place = rest % (box->cubes[axis] + 1);
            const double jitter = place && place < box->cubes[axis] ? box->jitter : 0;
            mesh->nodes[node][axis] = ((double)place + random_between(&random, -jitter, jitter)) * box->side;
        }
    }
}

/* Each tetrahedron is a walk from the lowest corner to the highest, along the axes in another order. */
static void cut_cube(const BoxMesh *box, uint64_t cube, const Image *image) {
    const uint32_t strides[3] = {(box->cubes[1] + 1) * (box->cubes[2] + 1), box->cubes[2] + 1, 1};
    uint32_t lowest = 0;
    double center[3];
    uint64_t rest = cube;
    for (size_t axis = 3; axis-- > 0; rest /= box->cubes[axis]) {
        lowest += (uint32_t)(rest % box->cubes[axis]) * strides[axis];
        center[axis] = ((double)(rest % box->cubes[axis]) + 0.5) * box->side;
    }
    for (size_t part = 0; part < ELEMENTS_PER_CUBE; part++) {
        uint32_t *corners = image->mesh.elements[cube * ELEMENTS_PER_CUBE + part];
        corners[0] = lowest;
        for (size_t step = 0; step < 3; step++)
            corners[step + 1] = corners[step] + strides[(part + step * (1 + part / 3)) % 3];
        image->labels[cube * ELEMENTS_PER_CUBE + part] = box->label_at ? box->label_at(center) : 1;
    }
}

Image box_mesh(const BoxMesh *box) {
    Image image = {.mesh = {.node_count = 1, .element_count = ELEMENTS_PER_CUBE}};
    for (size_t axis = 0; axis < 3; axis++) {
        image.mesh.node_count *= box->cubes[axis] + 1;
        image.mesh.element_count *= box->cubes[axis];
    }
    image.labels = calloc(image.mesh.element_count, sizeof *image.labels);
    ck_assert(mesh_allocate(&image.mesh) && image.labels);
    place_nodes(box, &image.mesh);
    for (uint64_t cube = 0; cube < image.mesh.element_count / ELEMENTS_PER_CUBE; cube++)
        cut_cube(box, cube, &image);
    return image;
}

static const char *dat_path(const char *part, const char *name) {
    char file[NAME_MAX];
    snprintf(file, sizeof file, "%s_%s.dat", part, name);
    return folder_path(file);
}

void mesh_write_dat(const Image *image, const char *name) {
    const Mesh *mesh = &image->mesh;
    FILE *nodes = fopen(dat_path("node", name), "w"), *elements = fopen(dat_path("elem", name), "w");
    ck_assert(nodes && elements);
    fprintf(nodes, "1 %" PRIu64 "\n", mesh->node_count);
    for (uint64_t i = 0; i < mesh->node_count; i++)
        fprintf(nodes, "%" PRIu64 " %.17g %.17g %.17g\n", i + 1, mesh->nodes[i][0], mesh->nodes[i][1],
                mesh->nodes[i][2]);
    fprintf(elements, "1 %" PRIu64 "\n", mesh->element_count);
    for (uint64_t i = 0; i < mesh->element_count; i++) {
        fprintf(elements, "%" PRIu64, i + 1);
        for (size_t j = 0; j < 4; j++) fprintf(elements, " %" PRIu32, mesh->elements[i][j] + 1);
        fprintf(elements, " %d\n", image->labels[i]);
    }
    ck_assert(fclose(nodes) == 0 && fclose(elements) == 0);
}

const char *mesh_keys(const BoxMesh *box, const char *name) {
    Image image = box_mesh(box);
    mesh_write_dat(&image, name);
    image_free(&image);
    return test_text("type: mesh, nodes: %s, elements: %s", dat_path("node", name), dat_path("elem", name));
}
