/* From the keys of a geometry of voxels to its volume. */
#include "geometry/voxels/keys.h"

#include "geometry/common/tissues.h"
#include "geometry/voxels/contents.h"
#include "geometry/voxels/smoothing.h"

#include <string.h>

/* A stored scene lists no more shapes than this, so that with its tables it stays below MAX_NODES. */
enum { MAX_WRITTEN_SHAPES = 1000 };

/* The lowest label of a medium; one that has none gets the next after the highest. */
static bool label_medium(Geometry *geometry, uint16_t *tissue_of, size_t medium, uint64_t *label,
                         const Node *node, TurbidError *error) {
    const size_t count = geometry->tissue_count;
    for (size_t i = 0; i < count; i++) {
        *label = geometry->tissues[i].label;
        if (geometry->tissues[i].medium == medium) return true;
    }
    *label = count ? geometry->tissues[count - 1].label + 1 : 1;
    if (count == MAX_TISSUES || *label > MAX_LABEL)
        return refuse_node(error, node, "no label is left for this medium; there may be %d, up to number %d",
                           MAX_TISSUES, MAX_LABEL);
    Tissue *tissues = reallocarray(geometry->tissues, count + 1, sizeof *tissues);
    if (!tissues) return fail(error, "out of memory");
    tissues[count] = (Tissue){*label, medium};
    geometry->tissues = tissues;
    tissue_of[*label] = (uint16_t)++geometry->tissue_count;
    return true;
}

/* Adds to `tissue_of` the labels that the fill and the shapes need. */
static bool label_shapes(const Node *node, Geometry *geometry, uint16_t *tissue_of, uint64_t *fill,
                         TurbidError *error) {
    if (geometry->has_fill &&
        !label_medium(geometry, tissue_of, geometry->medium, fill, node_find(node, "fill"), error))
        return false;
    Solid *solid = geometry->shapes;
    for (const Node *item = solid ? node_find(node, "shapes")->first : NULL; item;
         item = item->next, solid++) {
        if (solid->medium != SIZE_MAX) {
            if (!label_medium(geometry, tissue_of, solid->medium, &solid->label, item, error)) return false;
        } else if (solid->label && !tissue_of[solid->label])
            return refuse_node(error, item, "label %" PRIu64 " has no medium under 'labels'", solid->label);
    }
    return geometry->tissue_count || refuse_node(error, node, "no voxel has a medium");
}

static bool check_labels(const Node *node, const Image *image, const uint16_t *tissue_of, uint64_t voxels,
                         TurbidError *error) {
    const Node *labels = node_find(node, "labels");
    for (uint64_t i = 0; image->labels && i < voxels; i++)
        if (image->labels[i] && !tissue_of[image->labels[i]])
            return refuse_node(error, labels ? labels : node,
                               "label %d, first at " VOXEL_FORMAT ", has no medium under 'labels'",
                               image->labels[i], VOXEL_AT(i, image->size));
    return true;
}

/* Gives each voxel the tissue that it has before any shape is painted. */
static bool take_labels(const Node *node, const Image *image, Geometry *geometry, uint16_t *tissue_of,
                        TurbidError *error) {
    const uint64_t voxels = geometry->size[0] * geometry->size[1] * geometry->size[2];
    uint64_t fill = 0;
    tissues_by_label(geometry, tissue_of);
    TRY(check_labels(node, image, tissue_of, voxels, error));
    TRY(label_shapes(node, geometry, tissue_of, &fill, error));
    Volume *volume = geometry->volume = volume_create(voxels);
    if (!volume || !volume_fit_tissues(volume, geometry->tissue_count))
        return fail(error, "out of memory for the volume");
    if (geometry->has_fill || !image->labels)
        volume_fill(volume, tissue_of[fill]);
    else
        for (uint64_t i = 0; i < voxels; i++) volume_set_tissue(volume, i, tissue_of[image->labels[i]]);
    return true;
}

typedef enum { ABSORPTION, SCATTERING } MapKind;

/* Moves one coefficient from the image to the volume, or else takes it from the media. Outside it is 0. */
static bool take_coefficient(const Reader *reader, MapKind which, Image *image, const Geometry *geometry) {
    Volume *volume = geometry->volume;
    const bool is_mua = which == ABSORPTION;
    float **from = is_mua ? &image->mua : &image->mus, **to = is_mua ? &volume->mua : &volume->mus;
    const bool is_given = *from != NULL;
    float *values = *to = is_given ? *from : calloc(volume->voxels, sizeof *values);
    *from = NULL;
    if (!values) return fail(reader->error, "out of memory for the volume");
    for (uint64_t i = 0; i < volume->voxels; i++) {
        const uint32_t tissue = volume_tissue(volume, i);
        if (tissue && !is_given) {
            const Medium *medium = &scene_so_far(reader)->media[geometry->tissues[tissue - 1].medium];
            values[i] = (float)(is_mua ? medium->mua : medium->mus);
        }
        if (!tissue || values[i] == 0) values[i] = 0; /* and never -0 */
    }
    return true;
}

/* After painting, as a map may hold anything under a shape. */
static bool finish_maps(const Node *node, const Geometry *geometry, TurbidError *error) {
    Volume *volume = geometry->volume;
    for (uint64_t i = 0; i < 2 * volume->voxels; i++) {
        const bool is_mua = i < volume->voxels;
        const uint64_t voxel = is_mua ? i : i - volume->voxels;
        const float value = (is_mua ? volume->mua : volume->mus)[voxel];
        if (!is_coefficient(value))
            return refuse_node(error, node, "%s is %g at " VOXEL_FORMAT ", but must be from 0 to %g",
                               is_mua ? "mua" : "mus", (double)value, VOXEL_AT(voxel, geometry->size),
                               MAX_COEFFICIENT);
    }
    volume_bound_maps(volume);
    return true;
}

static bool is_painted(const Geometry *geometry, const uint16_t *tissue_of, size_t medium) {
    for (size_t i = 0; i < geometry->shape_count; i++) {
        const uint32_t tissue = tissue_of[geometry->shapes[i].label];
        if (tissue && geometry->tissues[tissue - 1].medium == medium) return true;
    }
    return false;
}

/* Refuses to set or sweep a coefficient that a map overrides in all of its medium's voxels. */
static bool check_settings(const Reader *reader, const Node *node, const Image *image,
                           const Geometry *geometry, const uint16_t *tissue_of) {
    static const char *const KEYS[] = {"mua", "absorbers", "mus", "musp", "scattering", "density"};
    for (size_t i = 0; i < geometry->tissue_count; i++) {
        const size_t index = geometry->tissues[i].medium;
        const Node *medium =
            node_find(node_find(node->parent, "media"), scene_so_far(reader)->media[index].name);
        for (size_t key = 0; key < sizeof KEYS / sizeof *KEYS; key++) {
            const bool is_mus = key >= 2;
            const Node *given = (is_mus ? image->mus : image->mua) ? node_find(medium, KEYS[key]) : NULL;
            if (given) given = node_latest_within(given);
            if (given && given->origin.setting && !medium->origin.setting &&
                !is_painted(geometry, tissue_of, index))
                return refuse_node(reader->error, given,
                                   "this would change nothing, since a map gives the %s of every voxel of "
                                   "this medium; change the map, or paint the medium with a shape",
                                   is_mus ? "mus" : "mua");
        }
    }
    return true;
}

/* `bytes` is what each voxel is about to take. */
static bool check_size(const Node *node, const Geometry *geometry, uint64_t bytes, TurbidError *error) {
    const Node *size = node_find(node, "size");
    TurbidError cause;
    if (!geometry->size[0]) return refuse_node(error, node, "the key 'size' is missing");
    return (!bytes && geometry_size_fits(geometry->size)) ||
           volume_check_size(geometry->size, bytes, &cause) ||
           refuse_node(error, size ? size : node, "%s", cause.message);
}

static bool check_spacing(const Node *node, const Geometry *geometry, TurbidError *error) {
    for (size_t i = 0; i < 3; i++) {
        if (geometry->spacing[i] < MIN_SIZE) return refuse_node(error, node, "the key 'spacing' is missing");
        if (geometry->origin[i] + (double)geometry->size[i] * geometry->spacing[i] > MAX_LENGTH)
            return refuse_node(error, node, "the volume reaches past %g along %c", MAX_LENGTH, "xyz"[i]);
    }
    return true;
}

typedef struct {
    const uint16_t *tissue_of;
    uint32_t label; /* the last that was seen */
} Relabelling;

static bool relabel(void *context, uint32_t *leaf, const CutOptics *optics) {
    (void)optics;
    Relabelling *labels = context;
    labels->label = *leaf;
    if (*leaf > MAX_LABEL) return false;
    *leaf = labels->tissue_of[*leaf];
    return *leaf || !labels->label;
}

static bool adopt_cuts(const Node *node, Image *image, const uint16_t *tissue_of, CutWriter *writer,
                       TurbidError *error) {
    Relabelling labels = {.tissue_of = tissue_of};
    if (!cuts_visit_leaves(&image->cuts, relabel, &labels))
        return refuse_node(error, node, "label %" PRIu32 ", in part of a voxel, has no medium under 'labels'",
                           labels.label);
    cut_writer_adopt(writer, &image->cuts);
    return true;
}

/* The file's own surfaces come first, then those between its labels, and then the shapes. */
static bool make_surfaces(const Reader *reader, const Node *node, Image *image, Geometry *geometry,
                          const uint16_t *tissue_of) {
    CutWriter writer = {.volume = geometry->volume};
    const bool is_smooth = geometry->surfaces == SURFACES_SMOOTH && image->labels && !geometry->has_fill;
    bool ok = !is_smooth || adopt_cuts(node, image, tissue_of, &writer, reader->error);
    if (ok && is_smooth && geometry->fresnel && !image->has_all_cuts)
        labels_smooth(geometry, scene_so_far(reader)->media, &writer);
    ok = ok &&
         (image->has_shapes || shapes_paint(reader, node_find(node, "shapes"), geometry, tissue_of, &writer));
    TurbidError cause;
    const bool is_whole = cut_writer_finish(&writer, &cause);
    geometry->cut_voxels = geometry->volume->cuts.voxel_count;
    geometry->cut_words = geometry->volume->cuts.word_count;
    return ok && (is_whole || refuse_node(reader->error, node, "%s", cause.message));
}

/* The fill and the shapes are stored only if they alone can build the volume again. */
static bool can_rebuild(const Geometry *geometry, const Image *image) {
    bool can = !image->labels && !geometry->has_coefficients && geometry->frame != FRAME_WORLD &&
               geometry->shape_count <= MAX_WRITTEN_SHAPES;
    for (size_t i = 0; i < geometry->shape_count; i++) can &= geometry->shapes[i].type != SOLID_SURFACE;
    return can;
}

static bool make_volume(const Reader *reader, const Node *node, Image *image, Geometry *geometry) {
    TurbidError *error = reader->error;
    if (!image->labels && !geometry->has_fill && !geometry->shape_count)
        return refuse_node(error, node, "%s",
                           *geometry->digest
                               ? "the volume of a stored scene is in its result; name that as 'file'"
                               : "the key 'fill', 'shapes' or 'file' is missing");
    uint16_t tissue_of[MAX_LABEL + 1] = {0};
    TRY(take_labels(node, image, geometry, tissue_of, error));
    TRY(check_settings(reader, node, image, geometry, tissue_of));
    geometry->has_coefficients = image->mua || image->mus;
    if (geometry->has_coefficients) {
        TRY(take_coefficient(reader, ABSORPTION, image, geometry));
        TRY(take_coefficient(reader, SCATTERING, image, geometry));
    }
    TRY(make_surfaces(reader, node, image, geometry, tissue_of));
    if (geometry->has_coefficients) TRY(finish_maps(node, geometry, error));
    TurbidError cause;
    if (!voxels_check_cuts(geometry, &cause)) return refuse_node(error, node, "%s", cause.message);
    if (!can_rebuild(geometry, image)) geometry_forget_shapes(geometry);
    return take_digest(node, geometry, error);
}

static bool take_size(const Node *node, const Image *image, Geometry *geometry, TurbidError *error) {
    if (!image->size[0]) return true;
    if (geometry->size[0] && memcmp(geometry->size, image->size, sizeof image->size) != 0)
        return refuse_node(error, node_find(node, "size"), "the volume has " SIZE_FORMAT " voxels",
                           SIZE_OF(image->size));
    memcpy(geometry->size, image->size, sizeof image->size);
    return true;
}

/* Shares the volume of a scene that was read before, and copies what building it would have derived. */
static bool take_from_twin(const Reader *reader, const Node *node, Geometry *geometry) {
    const Geometry *twin = &scene_input(reader)->twin->geometry;
    memcpy(geometry->size, twin->size, sizeof twin->size);
    if (!node_find(node, "spacing")) memcpy(geometry->spacing, twin->spacing, sizeof twin->spacing);
    memcpy(geometry->affine, twin->affine, sizeof twin->affine);
    geometry->affine_code = twin->affine_code;
    geometry->has_coefficients = twin->has_coefficients;
    geometry->has_fill = twin->has_fill;
    geometry->cut_voxels = twin->cut_voxels;
    geometry->cut_words = twin->cut_words;
    geometry->shape_count = twin->shape_count;
    for (size_t i = 0; i < twin->shape_count; i++) geometry->shapes[i] = twin->shapes[i];
    TRY(share_volume(twin, geometry, reader->error));
    TRY(check_spacing(node, geometry, reader->error));
    return frame_place_volume(reader, node, geometry);
}

/* The bytes that a voxel will need beyond the image: its tissue, and the second map if only one is given. */
static uint64_t bytes_to_add(const Image *image, const Geometry *geometry) {
    return tissue_width(geometry->tissue_count + geometry->has_fill + geometry->shape_count) +
           (!image->mua != !image->mus) * sizeof(float);
}

static bool build_volume(const Reader *reader, const Node *node, Image *image, Geometry *geometry) {
    TurbidError *error = reader->error;
    TRY(take_size(node, image, geometry, error));
    if (geometry->size[0]) TRY(check_size(node, geometry, 0, error));
    TRY(scene_input(reader)->loader->read_image(reader, node, image, geometry));
    TRY(check_size(node, geometry, bytes_to_add(image, geometry), error));
    TRY(check_spacing(node, geometry, error));
    TRY(frame_place_volume(reader, node, geometry));
    return make_volume(reader, node, image, geometry);
}

static bool check_stored(const Node *node, const Geometry *geometry, TurbidError *error) {
    TRY(check_size(node, geometry, 0, error));
    TRY(check_spacing(node, geometry, error));
    return geometry->tissue_count || refuse_node(error, node, "the key 'labels' is missing");
}

bool voxels_finish(const Reader *reader, const Node *node, Geometry *geometry) {
    const SceneInput *input = scene_input(reader);
    /* Only a stored scene has a digest, and one of format 1 has no such key. */
    if (has_digest(geometry) && !node_find(node, "surfaces")) geometry->surfaces = SURFACES_FACES;
    if (reads_stored(reader)) return check_stored(node, geometry, reader->error);
    if (input->twin) return take_from_twin(reader, node, geometry);
    Image own = {0}, *image = input->image ? input->image : &own;
    const bool ok = build_volume(reader, node, image, geometry);
    image_free(image);
    return ok;
}
