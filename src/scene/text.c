#include "scene/text.h"

#include "base/hash.h"
#include "config/grid_text.h"
#include "scene/keys.h"
#include "scene/points_maker.h"
#include "scene/sharing.h"
#include "scene/tables.h"
#include "scene/thermal_keys.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No name holds a line break, so this cannot be part of a scene. */
#define DOCUMENT_END "\n...\n"

char *scene_to_yaml(const Scene *scene) {
    Writer writer;
    writer_start(&writer, scene);
    scene_write_keys(&writer);
    return writer_finish(&writer);
}

static Scene without_counts(const Scene *scene) {
    Scene plain = *scene;
    geometry_forget_shapes(&plain.geometry);
    plain.photons = plain.seed = 1;
    plain.records = 0;
    return plain;
}

char *scene_identity(const Scene *scene) {
    Scene plain = without_counts(scene);
    char *text = scene_forget_heat(&plain) ? scene_to_yaml(&plain) : NULL;
    free(plain.media);
    return text;
}

bool scenes_have_same_heat(const Scene *one, const Scene *other) {
    const Scene plain = without_counts(one), other_plain = without_counts(other);
    char *text = scene_to_yaml(&plain), *other_text = scene_to_yaml(&other_plain);
    const bool is_same = text && other_text && strcmp(text, other_text) == 0;
    free(other_text);
    free(text);
    return is_same;
}

/* Uses up the source. */
static bool read_text(SceneSource *source, const TableSet *tables, const Document *document, Scene *scene,
                      TurbidError *error) {
    bool ok = sweep_check_stored(document, error);
    for (size_t i = 0; ok && tables && i < tables->count; i++)
        ok = table_set_add(&source->tables, shared_table_share(tables->items[i])) ||
             fail(error, "out of memory");
    if (ok) return scene_read_document(source, document, scene, error);
    scene_source_free(source);
    return false;
}

static bool parse_and_read(SceneSource source, const char *name, const char *text, const TableSet *tables,
                           Scene *scene, TurbidError *error) {
    *scene = (Scene){0};
    source.kept_bytes = KEPT_POINT_BYTES;
    Document document;
    const bool ok = document_parse_stored(name, text, is_scene_atlas, &document, error) &&
                    read_text(&source, tables, &document, scene, error);
    document_free(&document);
    return ok;
}

bool stored_scene_read(const char *name, const char *text, const GeometryKind *const *geometries,
                       const TableSet *tables, Scene *scene, TurbidError *error) {
    return parse_and_read((SceneSource){.geometries = geometries}, name, text, tables, scene, error);
}

bool plain_scene_read(const char *name, const char *text, const GeometryKind *const *geometries,
                      const TableSet *tables, Scene *scene, TurbidError *error) {
    return parse_and_read((SceneSource){.geometries = geometries, .loader = &NO_FILES_LOADER}, name, text,
                          tables, scene, error);
}

bool scene_reread(const char *name, const Scene *scene, const GeometryKind *const *geometries,
                  Settings settings, Document *document, Scene *changed, TurbidError *error) {
    char *text = scene_to_yaml(scene);
    TableSet tables = {0};
    const bool ok =
        ((text && scene_list_named_tables(scene, false, &tables)) || fail(error, "out of memory")) &&
        document_parse_stored(name, text, is_scene_atlas, document, error) &&
        document_apply(document, settings, error) &&
        read_text(&(SceneSource){.geometries = geometries}, &tables, document, changed, error);
    table_set_free(&tables);
    free(text);
    return ok;
}

char *points_to_yaml(const Scene *scene, const uint64_t *photons) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool ok = stream != NULL;
    for (uint64_t i = 0; ok && i < scene_points(scene); i++) {
        Scene point;
        ok = sweep_make_point(scene->sweep, i, &point, &(TurbidError){0});
        point.records = scene->records;
        if (photons) point.photons = photons[i];
        char *yaml = ok ? scene_to_yaml(&point) : NULL;
        ok = yaml && fprintf(stream, "---\n%s" DOCUMENT_END, yaml) > 0;
        free(yaml);
        scene_free(&point);
    }
    if (stream && fclose(stream) == 0 && ok) return text;
    free(text);
    return NULL;
}

/* NULL when memory runs out. */
static char *point_identity(const Sweep *sweep, uint64_t index) {
    Scene point;
    char *text = sweep_make_point(sweep, index, &point, &(TurbidError){0}) ? scene_identity(&point) : NULL;
    scene_free(&point);
    return text;
}

const char *points_digest(Sweep *sweep) {
    pthread_mutex_t *lock = &sweep->maker->lock;
    pthread_mutex_lock(lock);
    const bool is_known = *sweep->digest;
    pthread_mutex_unlock(lock);
    if (is_known) return sweep->digest;
    XXH64_hash_t hash = 0;
    for (uint64_t i = 0; i < grid_points(&sweep->grid); i++) {
        char *identity = point_identity(sweep, i);
        if (!identity) return "";
        hash = XXH3_64bits_withSeed(identity, strlen(identity), hash);
        free(identity);
    }
    pthread_mutex_lock(lock);
    if (!*sweep->digest) snprintf(sweep->digest, sizeof sweep->digest, "%016" PRIx64, hash);
    pthread_mutex_unlock(lock);
    return sweep->digest;
}

/* Makes each point once. After a failure the sweep has none. */
static bool take_points(Sweep *sweep, MakePoint make, TurbidError *error) {
    for (uint64_t i = 0; i < grid_points(&sweep->grid); i++) {
        Scene point = {0};
        if (make(sweep->maker, i, &point, error) && sweep_add_point(sweep, i, &point, error)) continue;
        scene_free(&point);
        sweep_clear_points(sweep);
        return false;
    }
    sweep->maker->make = make;
    return true;
}

static bool read_stored_keys(PointMaker *maker, const Node *root, Scene *point, TurbidError *error) {
    const SceneInput input = {.geometries = maker->source.geometries, .tables = &maker->source.tables};
    return scene_read_tree(&input, root, point, error);
}

static bool point_from_text(PointMaker *maker, uint64_t index, Scene *point, TurbidError *error) {
    Document document;
    const bool ok = document_parse_stored(maker->text, maker->text + maker->starts[index], is_scene_atlas,
                                          &document, error) &&
                    read_stored_keys(maker, document.root, point, error);
    document_free(&document);
    return ok;
}

/* The maker's text starts with the name, for messages. */
static bool split_points(const char *name, const char *text, Sweep *sweep, TurbidError *error) {
    PointMaker *maker = sweep->maker;
    const uint64_t count = grid_points(&sweep->grid);
    maker->text = malloc(strlen(name) + strlen(text) + 2);
    maker->starts = calloc(count, sizeof *maker->starts);
    if (!maker->text || !maker->starts) return fail(error, "out of memory");
    char *next = stpcpy(maker->text, name) + 1;
    stpcpy(next, text);
    for (uint64_t i = 0; i < count; i++) {
        char *end = strstr(next, DOCUMENT_END);
        if (!end) return refuse(error, "%s lacks point %" PRIu64, name, i);
        *end = '\0';
        maker->starts[i] = (size_t)(next - maker->text);
        next = end + strlen(DOCUMENT_END);
    }
    return true;
}

bool points_from_yaml(const char *name, const char *text, Sweep *sweep, TurbidError *error) {
    sweep_clear_points(sweep);
    TRY(split_points(name, text, sweep, error));
    TRY(take_points(sweep, point_from_text, error));
    PointMaker *maker = sweep->maker;
    if (maker->kept_count < grid_points(&sweep->grid)) return true;
    free(maker->text);
    maker->text = NULL;
    return true;
}

static bool point_copied(PointMaker *maker, uint64_t index, Scene *point, TurbidError *error) {
    (void)index;
    return read_stored_keys(maker, maker->keys.base.root, point, error);
}

static bool point_as_stored(PointMaker *maker, uint64_t index, Scene *point, TurbidError *error) {
    TRY(point_from_keys(maker, index, point, error));
    /* Only the head of a sweep keeps it, in place of mus. */
    for (size_t i = 0; i < point->media_count; i++) point->media[i].musp = 0;
    return true;
}

/* The volume is painted only to find its digest and to place the detectors, so just the latest one is held.
 */
static bool point_as_input(PointMaker *maker, uint64_t index, Scene *point, TurbidError *error) {
    SceneSource *source = &maker->source;
    Twins *earlier = source->twins;
    source->earlier = earlier;
    source->twins = twins_create(error);
    const bool ok = source->twins && point_from_keys(maker, index, point, error);
    source->earlier = NULL;
    twins_release(earlier);
    volume_release(point->geometry.volume);
    point->geometry.volume = NULL;
    return ok;
}

bool points_rebuild(Sweep *sweep, PointMaking making, TurbidError *error) {
    static const MakePoint MAKERS[] = {[POINTS_COPIED] = point_copied,
                                       [POINTS_AS_STORED] = point_as_stored,
                                       [POINTS_AS_INPUT] = point_as_input};
    sweep_clear_points(sweep);
    sweep->maker->source.loader = making == POINTS_AS_INPUT ? &NO_FILES_LOADER : NULL;
    return take_points(sweep, MAKERS[making], error);
}

/* scene_read_document takes these keys out of the tree, so they are only met where a sweep has set them. */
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
const ValueType SHARED_PLACES_VALUE = {refuse_swept, sharing_write};
