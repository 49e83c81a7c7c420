/* The files or arrays that a geometry of voxels names, read into an image. */
#include "geometry/voxels/smoothing.h"
#include "load/files.h"
#include "load/volume_file.h"
#include "result/result.h"
#include "result/voxels.h"
#include "scene/geometry_kind.h"
#include "scene/vector.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* Labels that were stored with a scale factor come back slightly off. */
static const float LABEL_TOLERANCE = 0.01F;
/* Two affines agree to so many mm, or for small voxels to this share of an edge. */
static const double AFFINE_TOLERANCE = 1e-3, AFFINE_SHARE = 0.01;
/* Of an edge's length, and of the cosine between edges: some programs round them to four digits. */
static const double EDGE_TOLERANCE = 1e-3;

typedef enum { PART_LABELS, PART_MUA, PART_MUS, PARTS } Part;

static const struct {
    const char *file, *dataset, *in_result;
} PART_KEYS[PARTS] = {{"file", "dataset", VOLUME_LABELS},
                      {"mua_file", "mua_dataset", VOLUME_MUA},
                      {"mus_file", "mus_dataset", VOLUME_MUS}};

static double from_mm(const Reader *reader, double length) {
    return scene_so_far(reader)->units == UNITS_MM ? length : length / 10;
}

static bool round_labels(const VolumeFile *file, Image *image, TurbidError *error) {
    const uint64_t voxels = file->size[0] * file->size[1] * file->size[2];
    image->labels = calloc(voxels, sizeof *image->labels);
    if (!image->labels) return fail(error, "out of memory");
    for (uint64_t i = 0; i < voxels; i++) {
        const float label = rintf(file->values[i]);
        if (!(label >= 0 && label <= MAX_LABEL && fabsf(label - file->values[i]) <= LABEL_TOLERANCE))
            return refuse(error, VOXEL_FORMAT " holds %g, but a label is a whole number from 0 to %d",
                          VOXEL_AT(i, file->size), (double)file->values[i], MAX_LABEL);
        image->labels[i] = (uint16_t)label;
    }
    return true;
}

/* Takes from the file the size, and any spacing and affine that the keys and earlier files did not give. */
static void take_placement(const Reader *reader, const VolumeFile *file, Geometry *geometry) {
    memcpy(geometry->size, file->size, sizeof file->size);
    if (geometry->spacing[0] == 0)
        for (size_t i = 0; i < 3; i++) geometry->spacing[i] = from_mm(reader, file->spacing[i]);
    if (geometry->affine_code || !file->affine_code) return;
    memcpy(geometry->affine, file->affine, sizeof file->affine);
    geometry->affine_code = file->affine_code;
}

/* The dot product of a voxel's edges along two axes, by the affine, in mm². */
static double edge_product(const VolumeFile *file, size_t i, size_t j) {
    const double(*affine)[4] = file->affine;
    return affine[0][i] * affine[0][j] + affine[1][i] * affine[1][j] + affine[2][i] * affine[2][j];
}

static double edge_length(const VolumeFile *file, size_t axis) {
    return sqrt(edge_product(file, axis, axis));
}

static bool differ(double length, double other) { return fabs(length - other) > EDGE_TOLERANCE * other; }

/* Where the scene gives no spacing, all that the files say must describe one box. */
static bool check_edges(const Reader *reader, const VolumeFile *file, const Geometry *geometry,
                        TurbidError *error) {
    for (size_t i = 0; i < 3 && file->spacing[i] != 0; i++) {
        const size_t j = (i + 1) % 3;
        const double own = from_mm(reader, file->spacing[i]);
        const char *units = UNITS_NAMES[scene_so_far(reader)->units];
        if (geometry->spacing[i] != 0 && differ(own, geometry->spacing[i]))
            return refuse(error,
                          "along %c its voxels are %g %s, but those of the volume are %g %s; resample it to "
                          "the same grid, or give 'spacing'",
                          "xyz"[i], own, units, geometry -> spacing[i], units);
        if (!file->affine_code) continue;
        const double length = edge_length(file, i), area = length * edge_length(file, j);
        if (fabs(edge_product(file, i, j)) > EDGE_TOLERANCE * area)
            return refuse(error,
                          "its affine has a shear: %c and %c meet at %.4g degrees, but voxels must be boxes; "
                          "resample the volume, or give 'spacing' if the affine is not their true shape",
                          "xyz"[i], "xyz"[j],
                          acos(fmax(-1, fmin(edge_product(file, i, j) / area, 1))) * 180 / M_PI);
        if (differ(length, file->spacing[i]))
            return refuse(error,
                          "along %c its voxels are %g %s by the affine, but %g %s by pixdim; give the true "
                          "'spacing', or correct the header",
                          "xyz"[i], from_mm(reader, length), units, own, units);
    }
    return true;
}

/* A map that is flipped against the labels would have their size, and give a wrong answer. */
static bool check_alignment(const VolumeFile *file, const Geometry *geometry, TurbidError *error) {
    const double edge = fmin(edge_length(file, 0), fmin(edge_length(file, 1), edge_length(file, 2)));
    for (size_t i = 0; i < 3 && file->affine_code && geometry->affine_code; i++)
        for (size_t j = 0; j < 4; j++)
            if (fabs(file->affine[i][j] - geometry->affine[i][j]) >
                fmin(AFFINE_TOLERANCE, AFFINE_SHARE * edge))
                return refuse(error, "its affine is not that of the volume; resample it to the same grid");
    return true;
}

/* As volume_file_read would from a file that gives no spacing or affine. */
static bool read_array(const NumberArray *array, VolumeFile *file, TurbidError *error) {
    if (array->rank != 3)
        return refuse(error, "a volume has 3 dimensions, x, y and z, but it has %zu", array->rank);
    if (file->size[0] && memcmp(file->size, array->shape, sizeof file->size) != 0)
        return refuse(error, "it has " SIZE_FORMAT " voxels, but the size is " SIZE_FORMAT,
                      SIZE_OF(array->shape), SIZE_OF(file->size));
    /* Each voxel takes a float, a label and a tissue. */
    TRY(volume_check_size(array->shape, sizeof(float) + sizeof(uint16_t) + 1, error));
    memcpy(file->size, array->shape, sizeof file->size);
    file->values = malloc(array->count * sizeof *file->values);
    if (!file->values) return fail(error, "out of memory");
    for (uint64_t i = 0; i < array->count; i++) file->values[i] = (float)number_array_at(array, i);
    return true;
}

static bool read_part(const Reader *reader, const Node *name, Part part, VolumeFile *file, Image *image,
                      Geometry *geometry) {
    memcpy(file->size, geometry->size, sizeof file->size);
    file->holds_labels = part == PART_LABELS;
    TurbidError cause;
    const bool ok =
        (name->array ? read_array(name->array, file, &cause) : volume_file_read(file, &cause)) &&
        (part == PART_LABELS ? round_labels(file, image, &cause) : check_alignment(file, geometry, &cause)) &&
        (node_find(name->parent, "spacing") || check_edges(reader, file, geometry, &cause));
    float **values = part == PART_MUA ? &image->mua : &image->mus;
    if (part == PART_LABELS)
        free(file->values);
    else {
        free(*values);
        *values = file->values;
    }
    file->values = NULL;
    if (ok) take_placement(reader, file, geometry);
    return ok || refuse_file(reader, name, file->path, &cause);
}

static bool to_label(void *geometry, uint32_t *leaf, const CutOptics *optics) {
    (void)optics;
    if (*leaf) *leaf = (uint32_t)((const Geometry *)geometry)->tissues[*leaf - 1].label;
    return true;
}

static bool read_cuts(const char *path, Image *image, TurbidError *error) {
    Result result = {0};
    ResultFile *file = result_open(path, &result, error);
    Geometry *held = &result.scene.geometry;
    const bool ok = file && result_read_volume(file, &result.scene, error) &&
                    (cuts_visit_leaves(&held->volume->cuts, to_label, held) || fail(error, "out of memory"));
    if (ok) {
        image->cuts = held->volume->cuts;
        held->volume->cuts = (Cuts){0};
    }
    result_close(file);
    result_free(&result);
    return ok;
}

/* The surfaces within a result's voxels hold as long as those keep their size and their maps. A scene with
 * the result's digest has had its shapes painted. */
static bool take_surfaces(const Reader *reader, const Node *name, const Scene *stored, const char *path,
                          Image *image, const Geometry *geometry) {
    const Geometry *held = &stored->geometry;
    bool fit = geometry->surfaces == SURFACES_SMOOTH && !node_find(name->parent, "mua_file") &&
               !node_find(name->parent, "mus_file");
    for (size_t axis = 0; axis < 3; axis++) fit &= geometry->spacing[axis] == held->spacing[axis];
    image->has_shapes = fit && strcmp(geometry->digest, held->digest) == 0;
    image->has_all_cuts =
        fit && held->surfaces == SURFACES_SMOOTH &&
        (held->shape_count || have_same_steps(geometry, scene_so_far(reader)->media, stored));
    TurbidError cause;
    return !fit || !held->cut_voxels || read_cuts(path, image, &cause) ||
           refuse_file(reader, name, path, &cause);
}

/* A result gives its spacing and affine too, and its mua, mus and surfaces if it has them. */
static bool read_result(const Reader *reader, const Node *name, const Scene *stored, VolumeFile *file,
                        Image *image, Geometry *geometry) {
    const Geometry *held = &stored->geometry;
    if (!geometry_has_voxels(held))
        return refuse_node(reader->error, name, "%s is a result without voxels", file->path);
    if (stored->units != scene_so_far(reader)->units)
        return refuse_node(reader->error, name, "%s is a result in %s, and the scene must have its units",
                           file->path, UNITS_NAMES[stored->units]);
    if (geometry->spacing[0] == 0) memcpy(geometry->spacing, held->spacing, sizeof held->spacing);
    memcpy(file->affine, held->affine, sizeof file->affine);
    file->affine_code = held->affine_code;
    for (Part part = PART_LABELS; part <= (held->has_coefficients ? PART_MUS : PART_LABELS); part++) {
        file->dataset = PART_KEYS[part].in_result;
        if (!read_part(reader, name, part, file, image, geometry)) return false;
    }
    return take_surfaces(reader, name, stored, file->path, image, geometry);
}

static bool read_named(const Reader *reader, const Node *node, Part part, Image *image, Geometry *geometry) {
    const Node *name = node_find(node, PART_KEYS[part].file),
               *dataset = node_find(node, PART_KEYS[part].dataset);
    if (part == PART_LABELS && geometry->has_fill) return true;
    if (!name)
        return !dataset ||
               refuse_node(reader->error, dataset, "the key '%s' is missing", PART_KEYS[part].file);
    if (part == PART_LABELS && image->labels)
        return refuse_node(reader->error, name, "the input has its own volume");
    if (name->array && dataset)
        return refuse_node(reader->error, dataset, "'%s' is an array, which has no datasets", name->key);
    if (name->array)
        return read_part(reader, name, part, &(VolumeFile){.path = "the array"}, image, geometry);
    char path[PATH_MAX + 1];
    node_path(name, path, sizeof path);
    if (!input_files_add(opened_files(reader), path, reader->error)) return false;
    VolumeFile file = {.path = path, .dataset = dataset ? dataset->text : NULL, .order = geometry->order};
    Result result = {0};
    const bool is_result = part == PART_LABELS && !dataset && is_hdf5_name(path) &&
                           result_read_header(path, &result, &(TurbidError){0});
    const bool ok = is_result ? read_result(reader, name, &result.scene, &file, image, geometry)
                              : read_part(reader, name, part, &file, image, geometry);
    result_free(&result);
    image->is_raw |= file.is_raw;
    return ok;
}

/* The number of the voxel that was read from this place in a file with x fastest. */
static uint64_t voxel_of_place(uint64_t place, const uint64_t size[3]) {
    return (place % size[0] * size[1] + place / size[0] % size[1]) * size[2] + place / size[0] / size[1];
}

/* Puts items that were read as x fastest back in the order of their file. */
static bool restore_order(void *items, size_t width, const uint64_t size[3], TurbidError *error) {
    if (!items) return true;
    if (!volume_check_size(size, width, error)) return false;
    const uint64_t voxels = size[0] * size[1] * size[2];
    char *copy = malloc(voxels * width);
    if (!copy) return fail(error, "out of memory for the volume");
    memcpy(copy, items, voxels * width);
    for (uint64_t i = 0; i < voxels; i++)
        memcpy((char *)items + i * width, copy + voxel_of_place(i, size) * width, width);
    free(copy);
    return true;
}

static int by_voxel(const void *one, const void *other) {
    const CutVoxel *a = one, *b = other;
    return (a->voxel > b->voxel) - (a->voxel < b->voxel);
}

static void restore_cut_order(const Cuts *cuts, const uint64_t size[3]) {
    const uint64_t reversed[3] = {size[2], size[1], size[0]};
    for (uint64_t i = 0; i < cuts->voxel_count; i++)
        cuts->voxels[i].voxel = (uint32_t)voxel_of_place(cuts->voxels[i].voxel, reversed);
    if (cuts->voxel_count) qsort(cuts->voxels, cuts->voxel_count, sizeof *cuts->voxels, by_voxel);
}

/* Stretches the planes of voxels of edge 1 with those voxels. */
static void stretch_planes(const Cuts *cuts, const double spacing[3]) {
    for (uint64_t i = 0; i < cuts->voxel_count; i++) {
        CutPlane *plane = (void *)(cuts->words + LINK_VALUE(cuts->voxels[i].root));
        double normal[3];
        for (size_t axis = 0; axis < 3; axis++) normal[axis] = plane->normal[axis] / spacing[axis];
        const double length = sqrt(dot_product(normal, normal));
        for (size_t axis = 0; axis < 3; axis++) plane->normal[axis] = (float)(normal[axis] / length);
        plane->offset = (float)(plane->offset / length);
    }
}

bool image_read(const Reader *reader, const Node *node, Image *image, Geometry *geometry) {
    const bool is_z_fastest = geometry->order == RAW_Z_FASTEST;
    if (is_z_fastest && image->is_raw &&
        !(restore_order(image->labels, sizeof *image->labels, image->size, reader->error) &&
          restore_order(image->mua, sizeof *image->mua, image->size, reader->error) &&
          restore_order(image->mus, sizeof *image->mus, image->size, reader->error)))
        return false;
    if (is_z_fastest && image->is_raw) restore_cut_order(&image->cuts, image->size);
    for (Part part = PART_LABELS; part < PARTS; part++)
        if (!read_named(reader, node, part, image, geometry)) return false;
    if (is_z_fastest && !image->is_raw)
        return refuse_node(reader->error, node_find(node, "order"),
                           "this is the order of a raw file, and the volume comes from none");
    memcpy(image->size, geometry->size, sizeof image->size);
    if (image->has_unit_planes) stretch_planes(&image->cuts, geometry->spacing);
    return true;
}
