#include "scene/sweep.h"

#include "scene/copy.h"
#include "scene/phase.h"
#include "scene/points_maker.h"

#include <stdlib.h>
#include <string.h>

Sweep *sweep_create(DocumentSweep *keys, SceneSource *source, TurbidError *error) {
    Sweep *sweep = malloc(sizeof *sweep);
    PointMaker *maker = malloc(sizeof *maker);
    if (!sweep || !maker) {
        free(sweep);
        free(maker);
        error_set(error, TURBID_FAILED, "out of memory");
        return NULL;
    }
    *maker = (PointMaker){.lock = PTHREAD_MUTEX_INITIALIZER, .keys = *keys, .source = *source};
    *sweep = (Sweep){.grid = keys->grid, .maker = maker, .owners = 1};
    *keys = (DocumentSweep){0};
    *source = (SceneSource){0};
    return sweep;
}

Sweep *sweep_share(Sweep *sweep) {
    if (sweep) __atomic_add_fetch(&sweep->owners, 1, __ATOMIC_RELAXED);
    return sweep;
}

void sweep_clear_points(Sweep *sweep) {
    PointMaker *maker = sweep->maker;
    for (uint64_t i = 0; i < maker->kept_count; i++) scene_free(&maker->kept[i]);
    free(maker->kept);
    free(maker->text);
    free(maker->starts);
    free((void *)maker->volumes);
    memo_free(&maker->volume_by_digest);
    maker->make = NULL;
    maker->kept = NULL;
    maker->text = NULL;
    maker->starts = NULL;
    maker->volumes = NULL;
    maker->kept_count = maker->kept_bytes = maker->volume_count = 0;
}

void sweep_release(Sweep *sweep) {
    while (sweep && !__atomic_sub_fetch(&sweep->owners, 1, __ATOMIC_ACQ_REL)) {
        Sweep *unaimed = sweep->unaimed;
        if (!unaimed) {
            sweep_clear_points(sweep);
            scene_source_free(&sweep->maker->source);
            document_sweep_free(&sweep->maker->keys);
            free(sweep->maker);
        }
        free(sweep->goals);
        free(sweep);
        sweep = unaimed;
    }
}

static Goal *copy_goals(const Goal *goals, size_t count) {
    Goal *copy = calloc(count, sizeof *copy);
    return copy ? memcpy(copy, goals, count * sizeof *copy) : NULL;
}

Sweep *sweep_with_goals(Sweep *sweep, const Goal *goals, size_t count) {
    if (sweep->unaimed) sweep = sweep->unaimed;
    if (!count) return sweep_share(sweep);
    Sweep *aimed = malloc(sizeof *aimed);
    if (!aimed) return NULL;
    *aimed = (Sweep){sweep->grid,        sweep->reuses_paths,           .maker = sweep->maker,
                     .owners = 1,        .unaimed = sweep_share(sweep), .goals = copy_goals(goals, count),
                     .goal_count = count};
    memcpy(aimed->shared, sweep->shared, sizeof aimed->shared);
    if (aimed->goals) return aimed;
    sweep_release(aimed);
    return NULL;
}

/* Without its volume and the tables that were given, which points share. */
static size_t scene_bytes(const Scene *scene) {
    size_t numbers = 0, absorbers = 0;
    for (size_t i = 0; i < scene->media_count; i++) absorbers += scene->media[i].absorber_count;
    for (size_t i = 0; i < scene->media_count; i++)
        numbers += scene->media[i].matrix_ratios.rows * (2 + MATRIX_RATIOS);
    for (size_t i = 0; i < scene->detector_count; i++) numbers += scene->detectors[i].modulation.bins;
    for (size_t i = 0; i < scene->tally_count; i++) {
        const Axis *frequencies = tally_frequencies(&scene->tallies[i]);
        numbers += frequencies ? frequencies->bins : 0;
    }
    return sizeof *scene + scene->geometry.tissue_count * sizeof(Tissue) + numbers * sizeof(double) +
           absorbers * sizeof(Absorber) + scene->spectrum_count * sizeof(Spectrum) +
           scene->media_count * sizeof(Medium) + scene->source_count * sizeof(Source) +
           scene->detector_count * sizeof(Detector) + scene->tally_count * sizeof(Tally) +
           scene->roi_count * sizeof(Roi) + scene->geometry.layer_count * sizeof(Layer) +
           scene->geometry.shape_count * sizeof(Solid);
}

/* Room for one more item, in an array that doubles whenever its count is a power of two. NULL on failure. */
static void *grow(void *items, size_t count, size_t size, TurbidError *error) {
    if (count & (count - 1)) return items;
    items = reallocarray(items, count ? 2 * count : 1, size);
    if (!items) error_set(error, TURBID_FAILED, "out of memory");
    return items;
}

/* Takes over the point, and leaves it zeroed. */
static bool keep_point(PointMaker *maker, Scene *point, TurbidError *error) {
    Scene *kept = grow(maker->kept, maker->kept_count, sizeof *kept, error);
    TRY(kept);
    maker->kept = kept;
    maker->kept_bytes += scene_bytes(point);
    kept[maker->kept_count++] = *point;
    *point = (Scene){0};
    return true;
}

static const Scene *first_with_volume(const PointMaker *maker, const Geometry *geometry) {
    return memo_find(&maker->volume_by_digest, text_hash(geometry->digest, 0));
}

void share_equal_volume(const PointMaker *maker, Geometry *geometry) {
    const Scene *first = first_with_volume(maker, geometry);
    if (!first || !first->geometry.volume) return;
    Volume *own = geometry->volume;
    geometry->volume = volume_share(first->geometry.volume);
    volume_release(own);
}

static bool note_volume(PointMaker *maker, const Scene *point, TurbidError *error) {
    if (!geometry_has_bulk(&point->geometry) || first_with_volume(maker, &point->geometry)) return true;
    Scene **volumes = (Scene **)grow((void *)maker->volumes, maker->volume_count, sizeof(Scene *), error);
    TRY(volumes);
    maker->volumes = volumes;
    Scene *copy =
        memo_add_scene(&maker->volume_by_digest, text_hash(point->geometry.digest, 0), point, error);
    if (copy) volumes[maker->volume_count++] = copy;
    return copy != NULL;
}

bool sweep_add_point(Sweep *sweep, uint64_t index, Scene *point, TurbidError *error) {
    PointMaker *maker = sweep->maker;
    const bool fits = index == maker->kept_count && maker->kept_bytes < maker->source.kept_bytes;
    const bool ok = note_volume(maker, point, error) && (!fits || keep_point(maker, point, error));
    scene_free(point);
    return ok;
}

bool sweep_has_points(const Sweep *sweep) { return sweep->maker->make != NULL; }

static bool grid_has_key(const SweepGrid *grid, const char *name) {
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        const size_t length = strlen(name) < strlen(key->name) ? strlen(name) : strlen(key->name);
        if (!key->is_label && !strncmp(name, key->name, length) && strchr(".", name[length]) &&
            strchr(".", key->name[length]))
            return true;
    }
    return false;
}

bool sweep_make_point(const Sweep *sweep, uint64_t index, Scene *point, TurbidError *error) {
    PointMaker *maker = sweep->maker;
    *point = (Scene){0};
    if (!maker->make) return fail(error, "the sweep's points have not been read");
    if (index < maker->kept_count) {
        TRY(scene_copy(&maker->kept[index], point, error));
    } else {
        pthread_mutex_lock(&maker->lock);
        const bool is_made = maker->make(maker, index, point, error);
        pthread_mutex_unlock(&maker->lock);
        if (!is_made) scene_free(point);
        TRY(is_made);
    }
    share_equal_volume(maker, &point->geometry);
    if (maker->has_seed) point->seed = maker->seed;
    if (maker->photons) point->photons = maker->photons;
    point->importance.is_swept = grid_has_key(&sweep->grid, "importance");
    if (!sweep->goal_count) return true;
    free(point->importance.goals);
    point->importance =
        (Importance){copy_goals(sweep->goals, sweep->goal_count), .goal_count = sweep->goal_count};
    if (point->importance.goals) return true;
    scene_free(point);
    return fail(error, "out of memory");
}

Scene *sweep_keep_all_points(Sweep *sweep, TurbidError *error) {
    bool ok = true;
    while (ok && sweep->maker->kept_count < grid_points(&sweep->grid)) {
        Scene point;
        ok = sweep_make_point(sweep, sweep->maker->kept_count, &point, error) &&
             keep_point(sweep->maker, &point, error);
        scene_free(&point);
    }
    return ok ? sweep->maker->kept : NULL;
}

void scene_set_seed(Scene *scene, uint64_t seed) {
    scene->seed = seed;
    if (!scene->sweep) return;
    scene->sweep->maker->has_seed = true;
    scene->sweep->maker->seed = seed;
}

void scene_set_photons(Scene *scene, uint64_t photons) {
    scene->photons = photons;
    if (scene->sweep) scene->sweep->maker->photons = photons;
}

size_t sweep_volume_count(const Sweep *sweep) { return sweep->maker->volume_count; }

Geometry *sweep_volume(const Sweep *sweep, size_t index) { return &sweep->maker->volumes[index]->geometry; }

const char *sweep_csv(const Sweep *sweep) { return sweep->maker->keys.file; }

uint64_t scene_points(const Scene *scene) { return scene->sweep ? grid_points(&scene->sweep->grid) : 1; }

Places places_of(const Scene *scene) {
    static const SweepGrid NONE = {0};
    return (Places){.grid = scene->sweep ? &scene->sweep->grid : &NONE};
}

bool sweeps_key(const Scene *scene, const char *name) { return grid_has_key(places_of(scene).grid, name); }
