/* The keys that all geometries have. Each kind brings the others. */
#include "scene/keys.h"

static Variant variant_of(const GeometryKind *kind) {
    return kind ? (Variant){.name = kind->name, .keys = kind->keys} : (Variant){0};
}

static Variant listed_kind(const Reader *reader, size_t index) {
    return variant_of(scene_input(reader)->geometries[index]);
}

static void choose_kind(const Reader *reader, size_t index, void *geometry) {
    ((Geometry *)geometry)->kind = scene_input(reader)->geometries[index];
}

static Variant chosen_kind(const void *geometry) { return variant_of(((const Geometry *)geometry)->kind); }

static bool finish_geometry(const Reader *reader, const Node *node, void *fields) {
    Geometry *geometry = fields;
    return !geometry->kind->finish || geometry->kind->finish(reader, node, geometry);
}

static bool has_plane(const void *geometry) {
    return ((const Geometry *)geometry)->scattering_plane != PLANE_NONE;
}

static const Key GEOMETRY_KEYS[] = {
    {KEY(Geometry, scattering_plane, WORD_VALUE),
     .words = (const char *const[]){"none", "yz", "xz", "xy", NULL}, .is_written = has_plane},
    {0},
};

const Record GEOMETRY_RECORD = {
    GEOMETRY_KEYS, sizeof(Geometry),
    &(const Geometry){.n_outside = 1, .n_above = 1, .n_below = 1, .fresnel = true, .reentry = true},
    .finish = finish_geometry, .variants = &(const Variants){listed_kind, choose_kind, chosen_kind}};
