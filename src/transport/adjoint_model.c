#include "transport/adjoint_model.h"

#include "importance/box.h"
#include "importance/collisions.h"
#include "importance/map.h"
#include "scene/adjoint.h"
#include "scene/channels.h"
#include "scene/detector.h"
#include "scene/polarisation.h"
#include "scene/roi.h"
#include "scene/source.h"
#include "scene/sources/list.h"
#include "scene/vector.h"
#include "transport/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Any constant serves that makes a photon's two histories independent. */
static const uint64_t BACKWARD_STREAMS = UINT64_C(0x9e3779b97f4a7c15);

/* The detectors that some pair has, as separate sources. */
typedef struct {
    Scene scene; /* borrows all but its sources */
    Source sources[MAX_DETECTORS];
    DiffuseEntry entries[MAX_DETECTORS]; /* with only the opening, for one that stands apart */
    size_t optodes[MAX_DETECTORS];
    double gains[MAX_DETECTORS];
    double distances[MAX_DETECTORS]; /* see stand_off */
} Backward;

/* Of the detector's outline, and collimated along its direction. */
static Source outline_of(const Detector *detector, const double direction[3]) {
    Source source = {.kind = detector->width > 0 ? &RECTANGLE_SOURCE : &DISK_SOURCE,
                     .weight = 1,
                     .radius = detector->radius,
                     .inner_radius = detector->shape == DETECTOR_FLAT ? detector->inner_radius : 0,
                     .azimuth_to = 360,
                     .width = detector->width,
                     .height = detector->height,
                     .slices = 1};
    memcpy(source.position, detector->position, sizeof source.position);
    memcpy(source.x_axis, detector->x_axis, sizeof source.x_axis);
    unit_vector(direction, source.direction);
    return source;
}

/* Moves the source clear of the surface. Returns how far from the detector that surface may lie. */
static double stand_off(const Scene *scene, const Detector *detector, const Patch *patch, Source *source) {
    const double cosine = dot_product(source->direction, patch->normal), extent = detector_extent(detector);
    const double contact = geometry_sizes(&scene->geometry).contact;
    const double rise = isfinite(patch->least_depth) ? fmax(-patch->least_depth, 0) : 0;
    const double slant = extent * (sqrt(fmax(1 - cosine * cosine, 0)) + 0x1p-10);
    const bool is_ball = detector->shape == DETECTOR_BALL;
    const double height = is_ball ? extent + contact : (rise + contact + slant) / cosine;
    source->entry = ENTRY_DIRECT;
    for (size_t i = 0; i < 3; i++) source->position[i] -= height * source->direction[i];
    return is_ball ? extent : (extent + fmax(patch->greatest_depth, rise) + contact) / cosine;
}

/* The chance that a photon is detected is, by reciprocity, the radiance / n^2 of light that the detector
 * sends back with radiance n^2 throughout its acceptance. That light has the power pi area (n sin(half
 * angle))^2. */
static bool add_detector(const Scene *scene, size_t index, bool ignores_indices, Backward *backward,
                         TurbidError *error) {
    const Detector *detector = &scene->detectors[index];
    const size_t at = backward->scene.source_count++;
    Source *source = &backward->sources[at];
    DiffuseEntry *entry = &backward->entries[at];
    Patch patch = {.least_depth = -INFINITY, .greatest_depth = INFINITY};
    const bool is_flat = detector->shape == DETECTOR_FLAT;
    const bool is_apart =
        detector_place(&scene->geometry, detector, patch.normal) == DETECTOR_APART && is_flat;
    if (is_flat && !is_apart) patch = detector_patch(&scene->geometry, detector);
    if (!is_apart && is_zero_vector(patch.normal))
        return refuse(error,
                      "the detector %s sends light back for 'method: adjoint', so put it on the surface",
                      detector->name);
    *source = outline_of(detector, is_flat ? detector->direction : patch.normal);
    if (!is_apart) backward->distances[at] = stand_off(scene, detector, &patch, source);
    const double n = material_at(scene, source->position).n, sine = fmin(detector->na / n, 1);
    if (is_apart) {
        source->spread = SPREAD_LAMBERTIAN;
        source->half_angle = 90 * sine; /* a sketch for the importance; the beam gets the opening itself */
    }
    entry->opening = (float)sine;
    entry->is_about_axis = is_flat && sine < 1;
    entry->n = (float)n;
    backward->optodes[at] = source_results(scene) + index;
    backward->gains[at] = M_PI * sine * sine * (ignores_indices ? 1 : n * n);
    return true;
}

static bool is_in_a_pair(const Scene *scene, size_t detector) {
    for (size_t i = 0; i < scene_pair_count(scene); i++)
        if (scene_pair(scene, i).detector == detector) return true;
    return false;
}

static bool turn_around(const Scene *scene, bool ignores_indices, Backward *backward, TurbidError *error) {
    backward->scene = (Scene){.units = scene->units,
                              .seed = scene->seed ^ BACKWARD_STREAMS,
                              .roulette = scene->roulette,
                              .time_limit = scene->time_limit,
                              .step_limit = scene->step_limit,
                              .media = scene->media,
                              .media_count = scene->media_count,
                              .geometry = scene->geometry,
                              .sources = backward->sources,
                              .separate_sources = true};
    for (size_t i = 0; i < scene->detector_count; i++)
        if (is_in_a_pair(scene, i)) TRY(add_detector(scene, i, ignores_indices, backward, error));
    /* Each has its share of the photons. */
    for (size_t i = 0; i < backward->scene.source_count; i++) {
        backward->gains[i] *= (double)backward->scene.source_count;
        backward->sources[i].stokes[0] = scene_is_polarised(scene);
    }
    return true;
}

/* What a backward scene's photons are aimed at: for each result of the sources, the fluence in a region
 * around its first collisions. */
typedef struct {
    Tally fluence;
    Roi rois[MAX_SOURCES];
    Goal goals[MAX_SOURCES];
    Channel channels[MAX_CHANNELS];
} Aim;

static size_t list_goals(const Collisions *collisions, size_t results, Aim *aim) {
    size_t count = 0;
    aim->fluence.quantity = QUANTITY_FLUENCE;
    for (size_t i = 0; i < 3; i++)
        aim->fluence.axes[AXIS_X + i] = (Axis){.bins = 1, .from = -MAX_LENGTH, .to = MAX_LENGTH};
    for (size_t result = 0; result < results; result++) {
        Box box = empty_box();
        for (const Collision *at = collisions->items; at < collisions->items + collisions->count; at++)
            if (at->result == result) box_include(&box, at->point, 2 * at->length);
        aim->rois[result] = roi_everywhere(0);
        memcpy(&aim->rois[result].from[AXIS_X], box.low, sizeof box.low);
        memcpy(&aim->rois[result].to[AXIS_X], box.high, sizeof box.high);
        if (!is_empty_box(&box)) aim->goals[count++] = (Goal){GOAL_ROI, result};
    }
    return count;
}

static bool compute_map(const Scene *scene, const Collisions *collisions, Aim *aim, Backward *backward,
                        TurbidError *error) {
    Scene aimed = backward->scene;
    aimed.tallies = &aim->fluence; /* not counted, since it is no result */
    aimed.rois = aim->rois;
    aimed.importance =
        (Importance){.goals = aim->goals, .goal_count = list_goals(collisions, source_results(scene), aim)};
    aimed.channels = aim->channels;
    aimed.channel_count = scene->channel_count;
    for (size_t i = 0; i < scene->channel_count; i++) {
        const Pair pair = scene->channels[i].pair;
        size_t source = 0;
        while (backward->optodes[source] != source_results(scene) + pair.detector) source++;
        aim->channels[i].pair = (Pair){source, pair.source};
    }
    if (!aimed.importance.goal_count) return true;
    backward->scene.importance = (Importance){.goal_count = 1, .map = importance_map_compute(&aimed, error)};
    return backward->scene.importance.map != NULL;
}

static bool aim_at_sources(const Scene *scene, Backward *backward, TurbidError *error) {
    Materials materials;
    Collisions collisions = {0};
    Aim *aim = calloc(1, sizeof *aim);
    const bool has_memory =
        materials_open(&materials, scene) && find_first_collisions(&materials, &collisions) && aim;
    const bool ok =
        has_memory ? compute_map(scene, &collisions, aim, backward, error) : fail(error, "out of memory");
    free(aim);
    free(collisions.items);
    materials_close(&materials);
    return ok;
}

static bool set_entry(const Builder *builder, Backward *backward, size_t index) {
    DiffuseEntry entry = backward->entries[index];
    if (backward->sources[index].spread == SPREAD_LAMBERTIAN) {
        BUILDER_ARRAY(builder, SourceModel, sources)[index].beam.opening = entry.opening;
        return true;
    }
    const Scene *scene = builder->scene;
    const Detector *detector = &scene->detectors[backward->optodes[index] - source_results(scene)];
    entry.detector = detector_model(builder, detector);
    if (geometry_has_voxels(&scene->geometry) && !scene->geometry.cut_voxels &&
        (detector->shape == DETECTOR_BALL || entry.detector.roughness > 0)) {
        double area;
        TRY(add_faces(builder, detector, backward->distances[index], &entry, &area));
        backward->gains[index] *= area / detector_area(detector);
    }
    SourceModel *source = BUILDER_ARRAY(builder, SourceModel, sources) + index;
    source->diffuse = entry;
    if (entry.face_count) source->site.beyond = 0; /* its rays start at the faces, and must not back up */
    return true;
}

static bool build(const Scene *scene, const Model *forward, Backward *backward, Model *model,
                  TurbidError *error) {
    ModelCache cache = {forward->geometry_index, shared_arena_share(forward->geometry_arrays)};
    const bool is_built = model_build_cached(&backward->scene, &cache, model, error);
    model_cache_free(&cache);
    TRY(is_built);
    const Builder builder = {scene, .model = model, .error = error};
    model->is_backward = true;
    for (size_t i = 0; i < backward->scene.source_count; i++) TRY(set_entry(&builder, backward, i));
    TRY(add_fields(&builder,
                   &(FieldOptodes){backward->scene.source_count, backward->optodes, backward->gains}));
    model->scores_paths = true;
    model->hop_deposits = forward->hop_deposits;
    return true;
}

bool model_build_backward(const Scene *scene, const Model *forward, Model *model, TurbidError *error) {
    *model = (Model){0};
    Backward *backward = calloc(1, sizeof *backward);
    if (!backward) return fail(error, "out of memory");
    const bool ok = turn_around(scene, forward->ignores_indices, backward, error) &&
                    (!scene->importance.goal_count || aim_at_sources(scene, backward, error)) &&
                    build(scene, forward, backward, model, error);
    importance_map_release(backward->scene.importance.map);
    free(backward);
    return ok;
}
