#include "load/points_text.h"

#include "config/yaml.h"
#include "load/points.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No name holds a line break, so this cannot be part of a scene. */
#define DOCUMENT_END "\n...\n"

char *points_to_yaml(const Sweep *sweep) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool ok = stream != NULL;
    for (uint64_t i = 0; ok && i < grid_points(&sweep->grid); i++) {
        char *yaml = scene_to_yaml(&sweep->points[i]);
        ok = yaml && fprintf(stream, "---\n%s" DOCUMENT_END, yaml) > 0;
        free(yaml);
    }
    if (stream && fclose(stream) == 0 && ok) return text;
    free(text);
    return NULL;
}

bool points_from_yaml(const char *name, char *text, Sweep *sweep, TurbidError *error) {
    const uint64_t count = grid_points(&sweep->grid);
    sweep->points = calloc(count, sizeof *sweep->points);
    if (!sweep->points) return fail(error, "out of memory");
    for (uint64_t i = 0; i < count; i++) {
        char *end = strstr(text, DOCUMENT_END);
        if (!end) return refuse(error, "%s lacks point %" PRIu64, name, i);
        *end = '\0';
        if (!scene_read_stored(name, text, &sweep->points[i], error)) return false;
        text = end + strlen(DOCUMENT_END);
    }
    return true;
}

static bool read_stored_with(const char *name, const char *text, Settings settings, Scene *scene,
                             TurbidError *error) {
    TRY(stored_read_with(name, text, settings, scene, error));
    for (size_t i = 0; i < scene->media_count; i++) scene->media[i].musp = 0;
    return true;
}

static bool point_from_keys(const char *name, const char *first, PointMaking making, Sweep *sweep,
                            uint64_t point, TurbidError *error) {
    char *items[MAX_SWEPT_KEYS];
    size_t count = 0;
    bool ok = true;
    for (uint32_t i = 0; ok && i < sweep->grid.key_count; i++) {
        if (sweep->grid.keys[i].is_label) continue;
        const char *key = sweep->grid.keys[i].name, *value = grid_value(&sweep->grid, point, i);
        char *item = items[count++] = malloc(strlen(key) + strlen(value) + sizeof "=");
        if (item) stpcpy(stpcpy(stpcpy(item, key), "="), value);
        ok = item || fail(error, "out of memory");
    }
    const Settings settings = {(const char *const *)items, count};
    Scene *scene = &sweep->points[point];
    ok = ok && (making == POINTS_AS_INPUT ? scene_read_text : read_stored_with)(name, first, settings, scene,
                                                                                error);
    volume_release(scene->geometry.volume);
    scene->geometry.volume = NULL;
    while (count) free(items[--count]);
    return ok;
}

bool points_from_keys(const char *name, const char *text, PointMaking making, Sweep *sweep,
                      TurbidError *error) {
    const uint64_t count = grid_points(&sweep->grid);
    for (uint64_t i = 0; sweep->points && i < count; i++) scene_free(&sweep->points[i]);
    if (!sweep->points) sweep->points = calloc(count, sizeof *sweep->points);
    /* The sweep comes last in the text. */
    const char *end = strstr(text, "\nsweep:");
    char *first = strndup(text, end ? (size_t)(end - text) : strlen(text));
    bool ok = (first && sweep->points) || fail(error, "out of memory");
    for (uint64_t i = 0; ok && i < count; i++)
        ok = making != POINTS_COPIED ? point_from_keys(name, first, making, sweep, i, error)
                                     : scene_read_stored(name, first, &sweep->points[i], error);
    free(first);
    return ok;
}

char *scene_identity(const Scene *scene) {
    Scene plain = *scene;
    geometry_forget_shapes(&plain.geometry);
    plain.photons = plain.seed = 1;
    plain.records = 0;
    return scene_to_yaml(&plain);
}

const char *points_digest(Sweep *sweep) {
    if (*sweep->digest) return sweep->digest;
    XXH64_hash_t hash = 0;
    for (uint64_t i = 0; i < grid_points(&sweep->grid); i++) {
        char *identity = scene_identity(&sweep->points[i]);
        if (!identity) return "";
        hash = XXH3_64bits_withSeed(identity, strlen(identity), hash);
        free(identity);
    }
    snprintf(sweep->digest, sizeof sweep->digest, "%016" PRIx64, hash);
    return sweep->digest;
}
