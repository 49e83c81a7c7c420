/* A scene as a job for the engine. */
#include "backend/adjoint.h"
#include "backend/backend.h"
#include "backend/common/derive.h"
#include "backend/replay.h"
#include "lanes/lanes.h"
#include "scene/detector.h"
#include "scene/fluorescence.h"
#include "scene/polarisation.h"
#include "tally/layout.h"
#include "transport/bank.h"
#include "transport/history.h"

#include <stdlib.h>

/* Adding a batch to the sums takes about as long as a photon for every 500 counters, so large grids want
 * large batches. */
static uint64_t batch_size_for(uint64_t counters) {
    return counters >> 20 ? UINT64_C(1) << (63 - __builtin_clzll(counters / 64)) : 0;
}

static bool build_model(const Scene *scene, PointOptions options, Model *model, TurbidError *error) {
    TRY(options.cache ? model_build_cached(scene, options.cache, model, error)
                      : model_build(scene, model, error));
    if (options.perturbations)
        TRY(model_add_perturbations(scene, options.mua, options.perturbations, model, error));
    if (model->subtotals <= MOST_SUBTOTALS) return true;
    return refuse(error, "the paths of so many detectors in so many tissues need too much memory; "
                         "share the detectors among several runs");
}

static bool attach(const Scene *scene, const Backend *backend, uint32_t rank_on_node, Job *job,
                   TurbidError *error) {
    const Model *model = job->context;
    /* Replays, and light that runs backwards, always run on the processor. */
    const Backend *processor = backend->kernel ? backend : backend_choose("auto", error);
    KernelEntry *kernel = processor->kernel(model->geometry_index);
    job->run = kernel;
    job->batch_size = batch_size_for(job->counters);
    job->derivation = derivation_of(model);
    if (backend->attach) TRY(backend->attach(job, rank_on_node, error));
    if (model->replayed_tallies) TRY(replay_attach(job, scene, model, kernel, error));
    return !model->field_count || adjoint_attach(job, scene, model, kernel, error);
}

bool point_job_create(const Scene *scene, PointOptions options, Job *job, TurbidError *error) {
    Model *model = malloc(sizeof *model);
    if (!model) return fail(error, "out of memory");
    *job = (Job){.counters = (1 + options.perturbations) * layout_of(scene).counters, .context = model};
    if (build_model(scene, options, model, error) &&
        attach(scene, options.backend, options.rank_on_node, job, error))
        return true;
    transport_job_free(job);
    return false;
}

bool transport_job_create(const Scene *scene, const Backend *backend, uint32_t rank_on_node, Job *job,
                          TurbidError *error) {
    return point_job_create(scene, (PointOptions){backend, .rank_on_node = rank_on_node}, job, error);
}

/* A photon's path depends on no tally, but for a sensitivity with importance, which limits how often a packet
 * splits, and one that makes the light polarised. */
Scene scene_for_records(const Scene *scene) {
    Scene untallied = *scene;
    for (size_t i = 0; scene->importance.goal_count && i < scene->tally_count; i++)
        if (is_replayed(&scene->tallies[i])) return untallied;
    untallied.tally_count = untallied.roi_count = 0;
    return scene_is_polarised(&untallied) == scene_is_polarised(scene) ? untallied : *scene;
}

/* Only a detector that may detect a photon twice needs subtotals. */
static uint64_t detectors_with_subtotals(const Scene *scene) {
    const Geometry *geometry = &scene->geometry;
    if (has_families(scene)) return scene->detector_count;
    if (!geometry->volume || !scene->detector_count) return 0;
    if (geometry->reentry && (geometry_has_mesh(geometry) || volume_has_outside(geometry->volume)))
        return scene->detector_count;
    uint64_t count = 0;
    for (const Detector *at = scene->detectors; at < scene->detectors + scene->detector_count; at++)
        count += at->shape == DETECTOR_FLAT && detector_place(geometry, at, (double[3]){0}) == DETECTOR_APART;
    return count;
}

uint64_t kernel_bytes(const Scene *scene, uint64_t perturbations) {
    enum { MOST_IN_FLIGHT = 48 };
    const uint32_t regions = (uint32_t)scene_region_count(scene);
    const bool splits = has_families(scene);
    size_t lags = 0;
    for (size_t i = 0; i < scene->detector_count; i++)
        if (scene->detectors[i].lag_count > lags) lags = scene->detectors[i].lag_count;
    const uint64_t means = regions + lags + scene->derivative_count;
    if (means <= FEW_PATHS && !splits) return 0; /* as good as none */
    const uint64_t each = detectors_with_subtotals(scene) * (1 + means * MEAN_PARTS) +
                          (splits ? TOTAL_OF_REGIONS * (1 + scene->derivative_count) + scene->roi_count : 0);
    const uint64_t subtotals = regions + (1 + perturbations) * each;
    const PathShape kept_paths = {perturbations || scene->detector_count || scene->derivative_count ? regions
                                                                                                    : 0,
                                  scene->records || lags || scene->derivative_count ? PATH_ROWS : 1, 0};
    const uint64_t bank = splits ? bank_depth(regions) * BANK_ENTRY_WORDS(kept_paths) : 0;
    return MOST_IN_FLIGHT *
           (subtotals * sizeof(Subtotal) + (PATH_VECTORS(kept_paths) + bank) * sizeof(float));
}

void transport_job_free(Job *job) {
    if (job->detach) job->detach(job);
    if (job->context) model_free((Model *)job->context);
    free((void *)job->context);
    *job = (Job){0};
}
