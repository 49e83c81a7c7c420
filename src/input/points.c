#include "input/points.h"

#include "input/grid.h"
#include "input/likeness.h"
#include "input/words.h"

#include <stdlib.h>
#include <string.h>

/* For the scenes of all points, without their volumes. */
static const double MAX_POINTS_GIB = 2;

typedef struct {
    Draft *draft;
    InputRun *run;
    const Node *node; /* of the sweep */
    GridInput input;
    Scene *points;
    bool changes_volume[MAX_SWEEP_AXES];
    const Geometry **volumes; /* of the points that were first to have theirs */
    size_t volume_count;
} Builder;

static bool read_scene(Draft *draft, InputRun *run, const Node *root, Image *image, const Scene *twin,
                       Scene *scene) {
    const bool heads_sweep = root != draft->root && scene == &run->scene;
    const Reader reader = {scene, draft->error, image, &run->files, draft->is_stored, twin, heads_sweep};
    if (!record_read(&reader, &SCENE_RECORD, root, scene)) return false;
    if (draft->settle) draft->settle(root, scene);
    return true;
}

static void *duplicate(const void *items, size_t bytes, bool *ok) {
    void *copy = items ? malloc(bytes) : NULL;
    *ok &= copy || !items;
    return copy ? memcpy(copy, items, bytes) : NULL;
}

static bool image_copy(const Image *from, Image *to, TurbidError *error) {
    const uint64_t voxels = from->size[0] * from->size[1] * from->size[2];
    bool ok = true;
    *to = *from;
    to->labels = duplicate(from->labels, voxels * sizeof *from->labels, &ok);
    to->mua = duplicate(from->mua, voxels * sizeof *from->mua, &ok);
    to->mus = duplicate(from->mus, voxels * sizeof *from->mus, &ok);
    return ok || fail(error, "out of memory for the volume");
}

static bool same_media_names(const Node *root, const Scene *scene) {
    const Node *media = node_find(root, "media");
    if (!media || media->count != scene->media_count) return false;
    for (size_t i = 0; i < scene->media_count; i++)
        if (!node_find(media, scene->media[i].name)) return false;
    return true;
}

/* `twin` is NULL, or an earlier point whose keys give the same volume. */
static bool read_point(const Builder *builder, uint64_t point, const Scene *twin, Scene *scene) {
    Draft *draft = builder->draft;
    Tree tree = {0};
    Image image = {0};
    const Node *root =
        grid_apply(&builder->input, point, draft->root, draft->settings.count, &tree, draft->error);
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

/* Where a volume has only one of mua and mus from a file, the media fill in the other. */
static bool fills_from_media(const Builder *builder) {
    const Node *geometry = node_find(builder->draft->root, "geometry");
    const Image *image = &builder->draft->image;
    const bool has_mua = image->mua || (geometry && node_find(geometry, "mua_file")),
               has_mus = image->mus || (geometry && node_find(geometry, "mus_file"));
    return has_mua != has_mus;
}

static void find_axes_that_change_volume(Builder *builder) {
    const SweepGrid *grid = &builder->input.grid;
    bool media_matter = fills_from_media(builder);
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        media_matter |= !strcmp(key->name, "geometry") || is_within(key->name, "geometry.mua_file") ||
                        is_within(key->name, "geometry.mus_file");
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        const char *name = key->name;
        builder->changes_volume[key->axis] |=
            is_within(name, "units") || (media_matter && is_within(name, "media")) ||
            (is_within(name, "geometry") && !is_within(name, "geometry.n_outside") &&
             !is_within(name, "geometry.walls") && !is_within(name, "geometry.fresnel"));
    }
}

/* The first point that differs from this one only along axes that leave the volume alone. */
static uint64_t first_twin(const Builder *builder, uint64_t point) {
    const SweepGrid *grid = &builder->input.grid;
    uint64_t twin = 0;
    for (uint32_t axis = 0; axis < grid->axis_count; axis++)
        twin = twin * grid->sizes[axis] + (builder->changes_volume[axis] ? grid_place(grid, point, axis) : 0);
    return twin;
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

static size_t scene_bytes(const Scene *scene) {
    size_t numbers = 0;
    for (size_t i = 0; i < scene->media_count; i++)
        numbers += scene->media[i].phase_table.rows * scene->media[i].phase_table.columns;
    for (size_t i = 0; i < scene->source_count; i++)
        numbers += scene->sources[i].pattern.rows * scene->sources[i].pattern.columns +
                   scene->sources[i].orders.rows * scene->sources[i].orders.columns;
    return sizeof *scene + numbers * sizeof(double) + scene->media_count * sizeof(Medium) +
           scene->source_count * sizeof(Source) + scene->detector_count * sizeof(Detector) +
           scene->tally_count * sizeof(Tally) + scene->zone_count * sizeof(Zone) +
           scene->geometry.layer_count * sizeof(Layer) + scene->geometry.shape_count * sizeof(Solid);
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

/* They become names in the result, beside those of a tally's own arrays. */
static bool check_labels(const GridInput *input, TurbidError *error) {
    static const char *const ARRAYS[] = {"mean", "stderr", NULL};
    for (uint32_t i = 0; i < input->grid.key_count; i++) {
        const SweptKey *key = &input->grid.keys[i];
        if (key->is_label && (word_index(AXIS_NAMES, key->name) >= 0 || word_index(ARRAYS, key->name) >= 0))
            return refuse_at(error, input->origins[i], "results use the name '%s'; give the label another",
                             key->name);
    }
    return true;
}

static bool read_points(Builder *builder) {
    const uint64_t count = grid_points(&builder->input.grid);
    builder->points = calloc(count, sizeof *builder->points);
    builder->volumes = (const Geometry **)calloc(count, sizeof(const Geometry *));
    if (!builder->points || !builder->volumes) return fail(builder->draft->error, "out of memory");
    find_axes_that_change_volume(builder);
    for (uint64_t point = 0; point < count; point++) {
        Scene *scene = &builder->points[point];
        const uint64_t twin = first_twin(builder, point);
        if (!read_point(builder, point, twin < point ? &builder->points[twin] : NULL, scene) ||
            !check_point(builder, scene)) {
            grid_explain(&builder->input, point, builder->draft->error);
            return false;
        }
        share_equal_volume(builder, &scene->geometry);
    }
    return read_point(builder, 0, builder->points, &builder->run->scene);
}

static bool read_sweep(Draft *draft, InputRun *run, const Node *node, bool reuses_paths) {
    TurbidError *error = draft->error;
    if (run->mco)
        return refuse_node(error, node, "an .mco holds one run; write the scene in YAML to sweep it");
    Sweep *sweep = malloc(sizeof *sweep);
    if (!sweep) return fail(error, "out of memory");
    Builder builder = {.draft = draft, .run = run, .node = node};
    GridInput *input = &builder.input;
    const bool ok = grid_read(node, MAX_SCENE_POINTS, input, error) && check_labels(input, error) &&
                    grid_check_settings(input, draft->settings, error) &&
                    (!input->file || input_files_add(&run->files, input->file, error)) &&
                    (draft->is_stored ? read_scene(draft, run, draft->root, NULL, NULL, &run->scene)
                                      : read_points(&builder));
    *sweep =
        (Sweep){.grid = input->grid, .reuses_paths = reuses_paths, .points = builder.points, .owners = 1};
    run->scene.sweep = sweep;
    input->grid = (SweepGrid){0};
    grid_input_free(input);
    free((void *)builder.volumes);
    return ok;
}

static const Node *take_out(Node *root, const char *key) {
    Node *node = node_find(root, key);
    if (node) node_remove(node);
    return node;
}

bool points_read(Draft *draft, InputRun *run) {
    const Node *sweep = take_out(draft->root, "sweep"), *reuse = take_out(draft->root, "reuse_paths");
    bool reuses_paths = false;
    if (reuse && !SWITCH_VALUE.read(&(Reader){.error = draft->error}, &(Key){0}, reuse, &reuses_paths))
        return false;
    if (sweep && (sweep->count || sweep->kind == NODE_TEXT))
        return read_sweep(draft, run, sweep, reuses_paths);
    return read_scene(draft, run, draft->root, &draft->image, NULL, &run->scene);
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
