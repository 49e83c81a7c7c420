#include "load/points.h"

#include "base/memory.h"
#include "config/grid_text.h"
#include "config/sweep.h"
#include "config/words.h"
#include "geometry/voxels/keys.h"
#include "geometry/voxels/tissues.h"
#include "load/volume_file.h"
#include "scene/compare.h"
#include "scene/sweep.h"

#include <stdlib.h>
#include <string.h>

/* For the scenes of all points, without their volumes. */
static const double MAX_POINTS_GIB = 2;

typedef struct {
    Node *root;
    Image image;
    bool is_stored;
    TurbidError *error;
} Source_;

typedef struct {
    Source_ *draft;
    InputRun *run;
    const Node *node; /* of the sweep */
    DocumentSweep input;
    Scene *points;
    bool changes_volume[MAX_SWEEP_AXES];
    bool changes_maps[MAX_SWEEP_AXES]; /* of mua and mus, in a volume that has them */
    bool only_moves[MAX_SWEEP_AXES];   /* it changes the volume's place or scale, but no voxel */
    const Geometry **volumes;          /* of the points that were first to have theirs */
    size_t volume_count;
} Builder;

static bool read_scene(Source_ *draft, InputRun *run, const Node *root, Image *image, const Scene *twin,
                       Scene *scene) {
    const bool heads_sweep = root != draft->root && scene == &run->scene;
    const Reader reader = {scene, draft->error, image, &run->files, draft->is_stored, twin, heads_sweep};
    return record_read(&reader, &SCENE_RECORD, root, scene);
}

static bool same_media_names(const Node *root, const Scene *scene) {
    const Node *media = node_find(root, "media");
    if (!media || media->count != scene->media_count) return false;
    for (size_t i = 0; i < scene->media_count; i++)
        if (!node_find(media, scene->media[i].name)) return false;
    return true;
}

static Node *point_keys(const Builder *builder, uint64_t point, Tree *tree) {
    const Source_ *draft = builder->draft;
    Node *root = sweep_point_keys(&builder->input, point, tree, draft->error);
    const Node *geometry = root ? node_find(root, "geometry") : NULL;
    Node *digest = geometry ? node_find(geometry, "digest") : NULL;
    /* A written sweep has the digest of its first volume. */
    if (point && digest && !digest->origin.is_swept) node_remove(digest);
    return root;
}

/* `twin` is NULL, or an earlier point whose keys give the same volume. */
static bool read_point(const Builder *builder, uint64_t point, const Scene *twin, Scene *scene) {
    Source_ *draft = builder->draft;
    Tree tree = {0};
    Image image = {0};
    const Node *root = point_keys(builder, point, &tree);
    /* Tissues name their media by index. */
    if (root && twin && !(twin->geometry.volume && same_media_names(root, twin))) twin = NULL;
    const bool ok = root && (twin || image_copy(&draft->image, &image, draft->error)) &&
                    read_scene(draft, builder->run, root, &image, twin, scene);
    image_free(&image);
    tree_free(&tree);
    return ok;
}

static bool is_within(const char *key, const char *outer) {
    const size_t length = strlen(outer);
    return strncmp(key, outer, length) == 0 && (!key[length] || key[length] == '.');
}

/* Where a volume has only one of mua and mus from a file, the media fill in the other. Shapes take both
 * from their media. */
static bool fills_from_media(const Builder *builder) {
    const Node *geometry = node_find(builder->draft->root, "geometry");
    const Image *image = &builder->draft->image;
    const bool has_mua = image->mua || (geometry && node_find(geometry, "mua_file")),
               has_mus = image->mus || (geometry && node_find(geometry, "mus_file"));
    return has_mua != has_mus || (geometry && node_find(geometry, "shapes"));
}

static void find_axes_that_change_volume(Builder *builder) {
    const SweepGrid *grid = &builder->input.grid;
    bool media_matter = fills_from_media(builder);
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        media_matter |= !strcmp(key->name, "geometry") || is_within(key->name, "geometry.mua_file") ||
                        is_within(key->name, "geometry.mus_file") || is_within(key->name, "geometry.shapes");
    const Node *geometry = node_find(builder->draft->root, "geometry");
    for (uint32_t axis = 0; axis < grid->axis_count; axis++)
        builder->only_moves[axis] = geometry && !node_find(geometry, "shapes");
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        const char *name = key->name;
        const bool changes_volume =
            is_within(name, "units") ||
            (is_within(name, "geometry") && !is_within(name, "geometry.n_outside") &&
             !is_within(name, "geometry.walls") && !is_within(name, "geometry.fresnel"));
        builder->changes_volume[key->axis] |= changes_volume;
        builder->changes_maps[key->axis] |= media_matter && is_within(name, "media");
        builder->only_moves[key->axis] &=
            !changes_volume || is_within(name, "geometry.origin") || is_within(name, "geometry.spacing");
    }
}

/* The first point that differs from this one only along axes that leave the volume alone. */
static uint64_t first_alike(const Builder *builder, uint64_t point, bool has_maps) {
    const SweepGrid *grid = &builder->input.grid;
    uint64_t twin = 0;
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) {
        const bool matters = builder->changes_volume[axis] || (has_maps && builder->changes_maps[axis]);
        twin = twin * grid->sizes[axis] + (matters ? grid_place(grid, point, axis) : 0);
    }
    return twin;
}

/* The same, when all points before this one have been read. */
static uint64_t first_twin(const Builder *builder, uint64_t point) {
    const uint64_t twin = first_alike(builder, point, false);
    return builder->points[twin].geometry.has_coefficients ? first_alike(builder, point, true) : twin;
}

static bool may_have_own_volume(const Builder *builder, uint64_t point, bool has_maps) {
    const SweepGrid *grid = &builder->input.grid;
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) {
        const bool matters = (builder->changes_volume[axis] && !builder->only_moves[axis]) ||
                             (has_maps && builder->changes_maps[axis]);
        if (!matters && grid_place(grid, point, axis)) return false;
    }
    return true;
}

/* By its `size`, or else as many as the first point has. Faults in its keys are reported when it is read. */
static double point_voxels(const Builder *builder, uint64_t point) {
    Tree tree = {0};
    const Node *root = point_keys(builder, point, &tree),
               *geometry = root ? node_find(root, "geometry") : NULL,
               *node = geometry ? node_find(geometry, "size") : NULL;
    uint64_t size[3];
    const bool is_given = node &&
                          SIZE_VALUE.read(&(Reader){.error = &(TurbidError){0}}, &(Key){0}, node, size) &&
                          geometry_size_fits(size);
    tree_free(&tree);
    const Volume *first = builder->points->geometry.volume;
    return (double)(is_given ? size[0] * size[1] * size[2] : first ? first->voxels : 0);
}

static void share_equal_volume(Builder *builder, Geometry *geometry) {
    if (!geometry->volume || geometry->volume->owners > 1) return;
    for (size_t i = 0; i < builder->volume_count; i++) {
        if (strcmp(builder->volumes[i]->digest, geometry->digest) != 0) continue;
        volume_release(geometry->volume);
        geometry->volume = volume_share(builder->volumes[i]->volume);
        return;
    }
    builder->volumes[builder->volume_count++] = geometry;
}

/* Without its volume and its tables, which points share. */
static size_t scene_bytes(const Scene *scene) {
    size_t numbers = 0;
    for (size_t i = 0; i < scene->detector_count; i++) numbers += scene->detectors[i].modulation.bins;
    for (size_t i = 0; i < scene->tally_count; i++) {
        const Axis *frequencies = tally_frequencies(&scene->tallies[i]);
        numbers += frequencies ? frequencies->bins : 0;
    }
    return sizeof *scene + scene->geometry.tissue_count * sizeof(Tissue) + numbers * sizeof(double) +
           scene->media_count * sizeof(Medium) + scene->source_count * sizeof(Source) +
           scene->detector_count * sizeof(Detector) + scene->tally_count * sizeof(Tally) +
           scene->roi_count * sizeof(Roi) + scene->geometry.layer_count * sizeof(Layer) +
           scene->geometry.shape_count * sizeof(Solid);
}

static bool check_point(const Builder *builder, const Scene *scene) {
    TurbidError *error = builder->draft->error;
    if (scene->records) return refuse_node(error, builder->node, "a sweep cannot keep 'records'");
    const double gib = (double)scene_bytes(scene) * (double)grid_points(&builder->input.grid) / 0x1p30;
    if (gib > MAX_POINTS_GIB)
        return refuse_node(error, builder->node,
                           "the scenes of its points would take %.1f GiB, but may take %.0f; split the sweep",
                           gib, MAX_POINTS_GIB);
    const char *difference = scenes_difference(builder->points, scene);
    return !difference ||
           refuse_node(error, builder->node,
                       "points may not differ in %s, but this one differs from the first", difference);
}

/* Of the points yet to be read. It is judged from their keys before any is, and again once the first has
 * shown what the files hold. */
static bool check_memory(const Builder *builder) {
    const Geometry *first = &builder->points->geometry;
    const uint64_t count = grid_points(&builder->input.grid);
    uint64_t volumes = first->volume != NULL;
    double bytes = (double)scene_bytes(builder->points) * (double)count;
    for (uint64_t point = volumes; point < count; point++) {
        if (!may_have_own_volume(builder, point, first->has_coefficients)) continue;
        const double voxels = point_voxels(builder, point);
        bytes += voxels * (double)bytes_per_voxel(first);
        volumes += voxels > 0;
    }
    const uint64_t room = memory_per_rank(memory_room(""), 1);
    if (bytes <= (double)room) return true;
    return refuse_node(builder->draft->error, builder->node,
                       "its %" PRIu64 " %s need %s of memory, but %s is available; split the sweep%s",
                       volumes > 1 ? volumes : count, volumes > 1 ? "volumes" : "points",
                       byte_text((uint64_t)bytes).text, byte_text(room).text,
                       volumes > 1 ? ", or use fewer voxels" : "");
}

/* They become names in the result, beside those of a tally's own arrays. */
static bool check_labels(const DocumentSweep *input, TurbidError *error) {
    static const char *const ARRAYS[] = {"mean", "stderr", NULL};
    for (uint32_t i = 0; i < input->grid.key_count; i++) {
        const SweptKey *key = &input->grid.keys[i];
        if (key->is_label && (word_index(AXIS_NAMES, key->name) >= 0 || word_index(ARRAYS, key->name) >= 0))
            return refuse_at(error, input->origins[i], "results use the name '%s'; give the label another",
                             key->name);
    }
    return true;
}

/* A written scene is turned to its array's axes, but its sweep still has the world's coordinates. */
static bool check_frame(const Builder *builder) {
    static const char *const VECTORS[] = {".position", ".direction", ".end", ".edge_", ".center", ".walls"};
    const DocumentSweep *input = &builder->input;
    const Node *geometry = node_find(builder->draft->root, "geometry");
    for (uint32_t i = 0; geometry && node_find(geometry, "from_world") && i < input->grid.key_count; i++) {
        bool has_vectors =
            input->values[i][0]->kind == NODE_MAP && !is_within(input->grid.keys[i].name, "media");
        for (size_t j = 0; j < sizeof VECTORS / sizeof *VECTORS; j++)
            has_vectors |= strstr(input->grid.keys[i].name, VECTORS[j]) != NULL;
        if (has_vectors)
            return refuse_at(builder->draft->error, input->origins[i],
                             "this scene has been turned from world coordinates, but the values of '%s' have "
                             "not; sweep the scene that has 'frame: world'",
                             input->grid.keys[i].name);
    }
    return true;
}

static bool read_points(Builder *builder) {
    const uint64_t count = grid_points(&builder->input.grid);
    builder->points = calloc(count, sizeof *builder->points);
    builder->volumes = (const Geometry **)calloc(count, sizeof(const Geometry *));
    if (!builder->points || !builder->volumes) return fail(builder->draft->error, "out of memory");
    find_axes_that_change_volume(builder);
    if (!check_frame(builder) || !check_memory(builder)) return false;
    for (uint64_t point = 0; point < count; point++) {
        Scene *scene = &builder->points[point];
        const uint64_t twin = first_twin(builder, point);
        if (!read_point(builder, point, twin < point ? &builder->points[twin] : NULL, scene) ||
            !check_point(builder, scene)) {
            sweep_explain(&builder->input, point, builder->draft->error);
            return false;
        }
        if (!point && !check_memory(builder)) return false;
        share_equal_volume(builder, &scene->geometry);
    }
    return read_point(builder, 0, builder->points, &builder->run->scene);
}

static bool read_sweep(Builder *builder, bool reuses_paths) {
    Source_ *draft = builder->draft;
    InputRun *run = builder->run;
    TurbidError *error = draft->error;
    Sweep *sweep = malloc(sizeof *sweep);
    if (!sweep) return fail(error, "out of memory");
    DocumentSweep *input = &builder->input;
    const bool ok = check_labels(input, error) &&
                    (!input->file || input_files_add(&run->files, input->file, error)) &&
                    (draft->is_stored ? read_scene(draft, run, draft->root, NULL, NULL, &run->scene)
                                      : read_points(builder));
    *sweep =
        (Sweep){.grid = input->grid, .reuses_paths = reuses_paths, .points = builder->points, .owners = 1};
    run->scene.sweep = sweep;
    input->grid = (SweepGrid){0};
    free((void *)builder->volumes);
    return ok;
}

static const Node *take_out(Node *root, const char *key) {
    Node *node = node_find(root, key);
    if (node) node_remove(node);
    return node;
}

bool points_read(const Document *document, const Image *image, bool is_stored, InputRun *run,
                 TurbidError *error) {
    Source_ draft = {.image = *image, .is_stored = is_stored, .error = error};
    Builder builder = {.draft = &draft, .run = run};
    bool ok = document_sweep_create(document, &builder.input, error), reuses_paths = false;
    draft.root = builder.input.base.root;
    builder.node = builder.input.node;
    const Node *reuse = ok ? take_out(draft.root, "reuse_paths") : NULL;
    if (reuse) ok = SWITCH_VALUE.read(&(Reader){.error = error}, &(Key){0}, reuse, &reuses_paths);
    Image own = {0};
    ok = ok && (builder.node ? read_sweep(&builder, reuses_paths)
                             : image_copy(image, &own, error) &&
                                   read_scene(&draft, run, draft.root, &own, NULL, &run->scene));
    image_free(&own);
    document_sweep_free(&builder.input);
    return ok;
}

bool stored_read_with(const char *name, const char *text, Settings settings, Scene *scene,
                      TurbidError *error) {
    Document document;
    InputRun run = {0};
    const bool ok = document_parse_stored(name, text, &document, error) &&
                    sweep_check_stored(&document, error) && document_apply(&document, settings, error) &&
                    points_read(&document, &(Image){0}, true, &run, error);
    if (!ok) scene_free(&run.scene);
    *scene = run.scene;
    document_free(&document);
    return ok;
}

static bool refuse_swept(const Reader *reader, const Key *key, const Node *node, void *owner) {
    (void)key, (void)owner;
    return refuse_node(reader->error, node, "this key cannot be swept");
}

static void write_sweep(Writer *writer, const Key *key, const void *scene) {
    (void)key;
    grid_write(writer, &((const Scene *)scene)->sweep->grid);
}

static void write_reuse(Writer *writer, const Key *key, const void *scene) {
    (void)key;
    SWITCH_VALUE.write(writer, &(Key){0}, &((const Scene *)scene)->sweep->reuses_paths);
}

const ValueType SWEEP_VALUE = {refuse_swept, write_sweep};
const ValueType REUSE_PATHS_VALUE = {refuse_swept, write_reuse};
