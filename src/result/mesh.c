#include "result/mesh.h"

#include "result/labels.h"
#include "result/scales.h"

#include <stdio.h>
#include <string.h>

size_t stored_mesh_count(const Scene *scene) {
    return scene->sweep && has_tally_on_elements(scene) ? sweep_volume_count(scene->sweep) : 1;
}

MeshPath mesh_path(size_t index) {
    MeshPath path = {MESH_GROUP};
    if (index) snprintf(path.text, sizeof path.text, SWEPT_MESHES_GROUP "/%zu", index);
    return path;
}

/* The places of the scales among a mesh's Axes. */
enum { NODE, COMPONENT, ELEMENT, CORNER, SCALES };

static void add_scales(Container *file, Axes *axes, const Mesh *mesh) {
    axes_add_indices(file, axes, "node", mesh->node_count);
    axes_add_names(file, axes, "component", &AXIS_NAMES[AXIS_X], 3);
    axes_add_indices(file, axes, AXIS_NAMES[AXIS_ELEMENT], mesh->element_count);
    axes_add_indices(file, axes, "corner", 4);
}

/* Its scales start at the place `first`. A group without scales is a shard's, and so is not compressed. */
static Array create_part(Container *file, const Axes *axes, const char *name, Handle type, Shape shape,
                         int first) {
    const bool has_scales = axes->shape.rank == SCALES;
    const Array array = array_create(file, axes->group, name, type, shape, has_scales);
    for (int i = 0; has_scales && i < shape.rank; i++)
        scale_attach(file, array.dataset, i, axes->scales[first + i]);
    return array;
}

static void write_mesh(Container *file, const char *path, const Geometry *geometry, const char *units,
                       bool is_shard) {
    require(file, geometry->volume != NULL);
    if (!geometry->volume) return;
    const Mesh *mesh = &geometry->volume->mesh;
    Axes axes = axes_create(file, file->root, path, NULL);
    if (!is_shard) add_scales(file, &axes, mesh);
    const Array nodes =
        create_part(file, &axes, "nodes", TYPE_DOUBLE, (Shape){2, {mesh->node_count, 3}}, NODE);
    write_units(file, nodes.dataset, units);
    array_write(file, &nodes, (Range){0, 3 * mesh->node_count}, mesh->nodes);
    release(file, nodes.dataset);
    const Array elements =
        create_part(file, &axes, "elements", TYPE_UINT32, (Shape){2, {mesh->element_count, 4}}, ELEMENT);
    array_write(file, &elements, (Range){0, 4 * mesh->element_count}, mesh->elements);
    release(file, elements.dataset);
    const Array labels =
        create_part(file, &axes, "labels", TYPE_UINT16, list_shape(mesh->element_count), ELEMENT);
    labels_write(file, &labels, geometry);
    release(file, labels.dataset);
    axes_close(file, &axes);
}

void meshes_write(Container *file, const Scene *scene, bool is_shard) {
    const char *units = UNITS_NAMES[scene->units];
    write_mesh(file, MESH_GROUP, &scene->geometry, units, is_shard);
    for (size_t i = 1; i < stored_mesh_count(scene); i++) {
        if (i == 1) release(file, group_create(file, file->root, SWEPT_MESHES_GROUP));
        write_mesh(file, mesh_path(i).text, sweep_volume(scene->sweep, i), units, is_shard);
    }
}

typedef struct {
    char text[sizeof(MeshPath) + sizeof "/elements"];
} PartPath;

static PartPath part_path(size_t index, const char *part) {
    PartPath path;
    snprintf(path.text, sizeof path.text, "%s/%s", mesh_path(index).text, part);
    return path;
}

static bool is_backed(Container *file, const char *path, uint64_t count) {
    const Array array = array_open(file, path, NO_HANDLE);
    require(file, !file->failed && shape_elements(&array.shape) == count && array_is_backed(&array));
    release(file, array.dataset);
    return !file->failed;
}

bool mesh_is_backed(Container *file, size_t index, const Geometry *geometry) {
    return is_backed(file, part_path(index, "nodes").text, 3 * geometry->node_count) &&
           is_backed(file, part_path(index, "elements").text, 4 * geometry->element_count);
}

static void read_whole(Container *file, const char *path, Handle type, uint64_t count, void *values) {
    const Array array = array_open(file, path, type);
    array_read(file, &array, (Range){0, count}, values);
    release(file, array.dataset);
}

void mesh_read(Container *file, size_t index, const Geometry *geometry) {
    const Mesh *mesh = &geometry->volume->mesh;
    read_whole(file, part_path(index, "nodes").text, TYPE_DOUBLE, 3 * mesh->node_count, mesh->nodes);
    read_whole(file, part_path(index, "elements").text, TYPE_UINT32, 4 * mesh->element_count, mesh->elements);
    labels_read(file, part_path(index, "labels").text, geometry);
    char digest[VOLUME_DIGEST_SIZE];
    volume_digest(geometry->volume, digest);
    require(file, strcmp(digest, geometry->digest) == 0);
}
