/* From the keys of a mesh to its volume. */
#include "geometry/mesh/keys.h"

#include "base/memory.h"
#include "geometry/common/tissues.h"
#include "geometry/mesh/faces.h"
#include "geometry/mesh/tables.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

/* An element is flat if its volume is below this share of the cube of its longest edge. Rounding alone leaves
 * far less, and meshers' slivers have far more. */
static const double FLATNESS = 1e-12;

/* What a stored scene says of its mesh. */
typedef struct {
    double bounds[2][3], longest_edge;
} Extent;

static bool check_nodes(const Mesh *mesh, uint64_t first, TurbidError *error) {
    for (uint64_t i = 0; i < 3 * mesh->node_count; i++)
        if (!(fabs(mesh->nodes[i / 3][i % 3]) <= MAX_LENGTH))
            return refuse(error, "node %" PRIu64 " has %c = %g, but a coordinate must be from %g to %g",
                          first + i / 3, "xyz"[i % 3], mesh -> nodes[i / 3][i % 3], -MAX_LENGTH, MAX_LENGTH);
    for (uint64_t i = 0; i < 4 * mesh->element_count; i++)
        if (mesh->elements[i / 4][i % 4] >= mesh->node_count)
            return refuse(error,
                          "element %" PRIu64 " has node %" PRIu32 ", but the nodes go from %" PRIu64
                          " to %" PRIu64,
                          first + i / 4, (uint32_t)(first + mesh->elements[i / 4][i % 4]), first,
                          first + mesh->node_count - 1);
    return true;
}

/* Returns the element's longest edge. */
static double include_element(Extent *extent, const Mesh *mesh, uint64_t element) {
    double square = 0;
    for (size_t i = 0; i < 4; i++) {
        const double *node = mesh->nodes[mesh->elements[element][i]];
        for (size_t axis = 0; axis < 3; axis++) {
            if (node[axis] < extent->bounds[0][axis]) extent->bounds[0][axis] = node[axis];
            if (node[axis] > extent->bounds[1][axis]) extent->bounds[1][axis] = node[axis];
        }
        for (size_t j = 0; j < i; j++) {
            double edge[3];
            difference(node, mesh->nodes[mesh->elements[element][j]], edge);
            if (dot_product(edge, edge) > square) square = dot_product(edge, edge);
        }
    }
    const double longest = sqrt(square);
    if (longest > extent->longest_edge) extent->longest_edge = longest;
    return longest;
}

/* Checks each element by itself, and swaps two nodes of one that is inverted. */
static bool measure_elements(const Volume *volume, uint64_t first, Extent *extent, TurbidError *error) {
    const Mesh *mesh = &volume->mesh;
    TRY(check_nodes(mesh, first, error));
    *extent = (Extent){.bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
    Extent of_outside = *extent;
    for (uint64_t i = 0; i < mesh->element_count; i++) {
        prefetch_later_nodes(mesh, i);
        const double edge = include_element(volume_tissue(volume, i) ? extent : &of_outside, mesh, i),
                     size = element_volume(mesh, i);
        /* No light goes through those that are outside, where MMC's own meshes have flat ones. */
        if (volume_tissue(volume, i) && !(fabs(size) > FLATNESS * edge * edge * edge))
            return refuse(error, "element %" PRIu64 " is flat: its four nodes lie in one plane", first + i);
        if (size > 0 || !volume_tissue(volume, i)) continue;
        const uint32_t last = mesh->elements[i][3];
        mesh->elements[i][3] = mesh->elements[i][2];
        mesh->elements[i][2] = last;
    }
    if (extent->longest_edge == 0) return refuse(error, "no element has a medium");
    return extent->longest_edge >= MIN_SIZE || refuse(error, "no edge is as long as %g", MIN_SIZE);
}

bool mesh_finish_bulk(const Geometry *geometry, TurbidError *error) {
    if (geometry->volume->derived) return true;
    Extent extent;
    TRY(measure_elements(geometry->volume, 0, &extent, error));
    bool is_as_stated = extent.longest_edge == geometry->longest_edge;
    for (size_t i = 0; i < 6; i++)
        is_as_stated &= extent.bounds[i / 3][i % 3] == geometry->bounds[i / 3][i % 3];
    if (!is_as_stated) return refuse(error, "the mesh is not the one that its scene describes");
    return mesh_tables_make(geometry, 0, error);
}

static bool take_labels(const Node *node, const Image *image, const Geometry *geometry, TurbidError *error) {
    uint16_t tissue_of[MAX_LABEL + 1] = {0};
    tissues_by_label(geometry, tissue_of);
    for (uint64_t i = 0; i < geometry->element_count; i++) {
        const uint16_t label = image->labels[i];
        if (label && !tissue_of[label])
            return refuse_node(error, node_find(node, "labels"),
                               "label %d, first in element %" PRIu64 ", has no medium under 'labels'", label,
                               image->first_number + i);
        volume_set_tissue(geometry->volume, i, tissue_of[label]);
    }
    return true;
}

static bool check_and_link(Geometry *geometry, uint64_t first_number, TurbidError *error) {
    const uint64_t bytes = geometry->element_count * TABLE_BYTES_PER_ELEMENT;
    if (!memory_check(memory_room(""), bytes, 1, error))
        return refuse(error, "%" PRIu64 " elements need %s of memory, which this machine cannot give",
                      geometry->element_count, byte_text(bytes).text);
    Extent extent;
    TRY(measure_elements(geometry->volume, first_number, &extent, error));
    memcpy(geometry->bounds, extent.bounds, sizeof extent.bounds);
    geometry->longest_edge = extent.longest_edge;
    return mesh_tables_make(geometry, first_number, error);
}

static bool build_volume(const Reader *reader, const Node *node, Image *image, Geometry *geometry) {
    TurbidError *error = reader->error, cause;
    TRY(scene_input(reader)->loader->read_mesh(reader, node, image));
    geometry->node_count = image->mesh.node_count;
    geometry->element_count = image->mesh.element_count;
    Volume *volume = geometry->volume = volume_create(geometry->element_count);
    if (!volume || !volume_fit_tissues(volume, geometry->tissue_count))
        return fail(error, "out of memory for the mesh");
    volume->mesh = image->mesh;
    image->mesh = (Mesh){0};
    TRY(take_labels(node, image, geometry, error));
    if (check_and_link(geometry, image->first_number, &cause)) return take_digest(node, geometry, error);
    const Node *elements = node_find(node, "elements"), *culprit = elements ? elements : node;
    error_at(error, culprit->origin, culprit, "%s", cause.message);
    error->status = cause.status;
    return false;
}

static bool take_from_twin(const Geometry *twin, Geometry *geometry, TurbidError *error) {
    geometry->node_count = twin->node_count;
    geometry->element_count = twin->element_count;
    geometry->longest_edge = twin->longest_edge;
    memcpy(geometry->bounds, twin->bounds, sizeof twin->bounds);
    return share_volume(twin, geometry, error);
}

bool mesh_finish(const Reader *reader, const Node *node, Geometry *geometry) {
    const SceneInput *input = scene_input(reader);
    if (!geometry->tissue_count) return refuse_node(reader->error, node, "the key 'labels' is missing");
    if (reads_stored(reader))
        return (geometry->node_count && geometry->element_count && geometry->longest_edge > 0) ||
               refuse_node(reader->error, node, "the sizes of the mesh are missing");
    if (input->twin) return take_from_twin(&input->twin->geometry, geometry, reader->error);
    Image own = {0}, *image = input->image ? input->image : &own;
    const bool ok = build_volume(reader, node, image, geometry);
    image_free(image);
    return ok;
}
