/* Reads a source of any listed type, with the keys that all of them have. */
#include "scene/polarisation.h"
#include "scene/snap.h"
#include "scene/sources/parts.h"

#define LIST_SOURCE(kind) &(kind),
static const SourceKind *const KINDS[] = {EACH_SOURCE(LIST_SOURCE) NULL};

static Variant variant_of(const SourceKind *kind) {
    return kind ? (Variant){kind->name, kind->other_spelling, kind->keys} : (Variant){0};
}

static Variant listed_kind(const Reader *reader, size_t index) {
    (void)reader;
    return variant_of(KINDS[index]);
}

static void choose_kind(const Reader *reader, size_t index, void *fields) {
    (void)reader;
    Source *source = fields;
    source->kind = KINDS[index];
    source->spread = source->kind->spread;
}

static Variant chosen_kind(const void *source) { return variant_of(((const Source *)source)->kind); }

static bool has_window(const Scene *scene) {
    const Medium *first = scene_region_medium(scene, 0);
    return scene->geometry.layer_count > 1 && first->mua == 0 && first->mus == 0;
}

/* Each point of a sweep works out these defaults from its own keys. */
static void leave_defaults_open(Source *source, const Node *node) {
    source->omits_spread = !node_find(node, "spread");
    source->omits_half_angle = !node_find(node, "half_angle");
    source->omits_divergence_along = !node_find(node, "divergence_along");
}

static bool finish_source(const Reader *reader, const Node *node, void *fields) {
    Source *source = fields;
    const Scene *scene = scene_so_far(reader);
    if (source->entry == ENTRY_WINDOW && !has_window(scene))
        return refuse_key(reader->error, node, "entry",
                          "a window is a first layer with mua and mus of 0, above other layers");
    if (source->starts_in_voxel && !geometry_has_voxels(&scene->geometry))
        return refuse_key(reader->error, node, "starts_in_voxel", "this geometry has no voxels");
    if (is_zero_vector(source->direction))
        return refuse_key(reader->error, node, "direction", "must not be zero");
    if (source->snap.is_wanted && source->kind == &VOLUME_SOURCE)
        return refuse_node(reader->error, node_find(node, "snap"),
                           "a volume of light lies where its cells are, and has no one point to move");
    TRY(snap_finish(reader, node, &source->snap));
    if (reads_stored(reader) || (scene_input(reader)->heads_sweep && node->has_swept_key))
        leave_defaults_open(source, node);
    if (source->kind->finish) TRY(source->kind->finish(reader, node, source));
    double frame[3][3];
    return !node_find(node, "x_axis") || source_frame(source, frame) ||
           refuse_key(reader->error, node, "x_axis", "must have a part across the direction");
}

WHEN(has_weight, source->name[0] || source->weight != 1)
WHEN(is_polarised, has_stokes(source))
WHEN(wants_snap, source->snap.is_wanted)
WHEN(is_snapped, source->snap.is_done)
WHEN(starts_in_voxel, source->starts_in_voxel)
WHEN(has_vacuum_flight, source->vacuum_flight)

static const Key SOURCE_KEYS[] = {
    SNAP_KEYS(Source, wants_snap, is_snapped),
    {KEY(Source, entry, WORD_VALUE), .words = ENTRY_NAMES},
    {KEY(Source, starts_in_voxel, SWITCH_VALUE), .is_written = starts_in_voxel},
    {KEY(Source, vacuum_flight, SWITCH_VALUE), .is_written = has_vacuum_flight},
    {KEY(Source, stokes, STOKES_VECTOR_VALUE), .is_written = is_polarised},
    {KEY(Source, weight, REAL_VALUE), .above_least = true, .most = 1e30, .is_written = has_weight},
    {0},
};

static const Source DEFAULT_SOURCE = {.direction = {0, 0, 1},
                                      .weight = 1,
                                      .azimuth_to = 360,
                                      .columns = 1,
                                      .rows = 1,
                                      .slices = 1,
                                      .half_angle = 180};

const Record SOURCE_RECORD = {SOURCE_KEYS,
                              sizeof(Source),
                              &DEFAULT_SOURCE,
                              .on_one_line = true,
                              .finish = finish_source,
                              .variants = &(const Variants){listed_kind, choose_kind, chosen_kind}};
