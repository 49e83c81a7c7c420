#include "scene/copy.h"

#include "scene/geometry_kind.h"
#include "scene/sweep.h"
#include "scene/table_set.h"

#include <stdlib.h>
#include <string.h>

struct Walk {
    bool copies; /* otherwise it frees */
    bool lacks_memory;
};

static void *duplicate(Walk *walk, const void *items, size_t bytes) {
    if (!items || !bytes) return NULL;
    void *copy = malloc(bytes);
    walk->lacks_memory |= !copy;
    return copy ? memcpy(copy, items, bytes) : NULL;
}

void *walk_array(Walk *walk, void *items, size_t count, size_t size, void (*visit)(Walk *walk, void *item)) {
    if (walk->copies) items = duplicate(walk, items, count * size);
    for (size_t i = 0; items && visit && i < count; i++) visit(walk, (char *)items + i * size);
    if (walk->copies) return items;
    free(items);
    return NULL;
}

Volume *walk_volume(Walk *walk, Volume *volume) {
    if (walk->copies) return volume_share(volume);
    volume_release(volume);
    return NULL;
}

static void walk_table(const Walk *walk, const NumberTable *table) {
    if (walk->copies)
        shared_table_share(table->shared);
    else
        shared_table_release(table->shared);
}

static void walk_spectrum(Walk *walk, void *spectrum) { walk_table(walk, &((Spectrum *)spectrum)->table); }

static void walk_medium(Walk *walk, void *item) {
    Medium *medium = item;
    walk_table(walk, &medium->phase_table);
    walk_table(walk, &medium->mie.sizes);
    walk_table(walk, &medium->scattering_matrix);
    walk_table(walk, &medium->matrix_ratios);
    WALK_ARRAY(walk, medium->absorbers, medium->absorber_count, NULL);
    WALK_ARRAY(walk, medium->bands, medium->band_count, NULL);
}

static void walk_source(Walk *walk, void *item) {
    const Source *source = item;
    walk_table(walk, &source->pattern);
    walk_table(walk, &source->orders);
    walk_table(walk, &source->profile);
    walk_table(walk, &source->values);
    walk_table(walk, &source->angles);
}

static void walk_axis(Walk *walk, Axis *axis) { WALK_ARRAY(walk, axis->frequencies, axis->bins, NULL); }

static void walk_detector(Walk *walk, void *item) {
    Detector *detector = item;
    WALK_ARRAY(walk, detector->lags, detector->lag_count, NULL);
    walk_axis(walk, &detector->modulation);
    walk_table(walk, &detector->irf);
}

static void walk_tally(Walk *walk, void *tally) {
    for (size_t kind = 0; kind < AXIS_KINDS; kind++) walk_axis(walk, &((Tally *)tally)->axes[kind]);
}

static void walk_scene(Walk *walk, Scene *scene) {
    const GeometryKind *kind = geometry_kind(&scene->geometry);
    if (kind->walk) kind->walk(walk, &scene->geometry);
    WALK_ARRAY(walk, scene->spectra, scene->spectrum_count, walk_spectrum);
    WALK_ARRAY(walk, scene->bands, scene->band_count, NULL);
    WALK_ARRAY(walk, scene->media, scene->media_count, walk_medium);
    WALK_ARRAY(walk, scene->sources, scene->source_count, walk_source);
    WALK_ARRAY(walk, scene->detectors, scene->detector_count, walk_detector);
    WALK_ARRAY(walk, scene->channels, scene->channel_count, NULL);
    WALK_ARRAY(walk, scene->tallies, scene->tally_count, walk_tally);
    WALK_ARRAY(walk, scene->derivatives, scene->derivative_count, NULL);
    WALK_ARRAY(walk, scene->rois, scene->roi_count, NULL);
    WALK_ARRAY(walk, scene->importance.goals, scene->importance.goal_count, NULL);
    if (walk->copies)
        importance_map_share(scene->importance.map);
    else
        importance_map_release(scene->importance.map);
    WALK_ARRAY(walk, scene->quanta, 0, NULL);
    if (walk->copies)
        sweep_share(scene->sweep);
    else
        sweep_release(scene->sweep);
}

bool scene_copy(const Scene *scene, Scene *copy, TurbidError *error) {
    Walk walk = {.copies = true};
    *copy = *scene;
    walk_scene(&walk, copy);
    if (!walk.lacks_memory) return true;
    scene_free(copy);
    return fail(error, "out of memory");
}

void scene_free(Scene *scene) {
    walk_scene(&(Walk){0}, scene);
    *scene = (Scene){0};
}
