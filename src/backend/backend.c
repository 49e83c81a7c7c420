#include "backend/backend.h"

#include "backend/cpu/kernels.h"
#include "backend/cuda/device.h"
#include "backend/derive.h"
#include "backend/replay.h"
#include "lanes/lanes.h"
#include "scene/detector.h"
#include "tally/layout.h"
#include "transport/history.h"
#include "transport/model.h"
#include "transport/paths.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool always(TurbidError *error) {
    (void)error;
    return true;
}

#ifdef __x86_64__
static bool has_avx2(TurbidError *error) {
    return (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) ||
           refuse(error, "the avx2 back end cannot run on this processor");
}

static bool has_avx512(TurbidError *error) {
    return (has_avx2(error) && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) ||
           refuse(error, "the avx512 back end cannot run on this processor");
}
#define ON_X86(...) __VA_ARGS__
#else
#define ON_X86(...)
#endif

#ifdef __aarch64__
#define ON_ARM(...) __VA_ARGS__
#else
#define ON_ARM(...)
#endif

#ifdef TURBID_CUDA
#define WITH_CUDA(...) __VA_ARGS__
#else
#define WITH_CUDA(...)
#endif

/* The scalar back end runs anywhere, so "auto" never comes to cuda, which has yet to be proved on a GPU. */
const Backend BACKENDS[] = {{.name = "avx512", ON_X86(.runs_here = has_avx512, .run = run_avx512)},
                            {.name = "avx2", ON_X86(.runs_here = has_avx2, .run = run_avx2)},
                            {.name = "neon", ON_ARM(.runs_here = always, .run = run_neon)},
                            {.name = "scalar", .runs_here = always, .run = run_scalar},
                            {.name = "cuda", WITH_CUDA(.runs_here = gpu_is_present, .attach = gpu_attach)},
                            {0}};

const Backend *backend_choose(const char *name, TurbidError *error) {
    const bool is_auto = strcasecmp(name, "auto") == 0;
    for (const Backend *backend = BACKENDS; backend->name; backend++) {
        if (!is_auto && strcasecmp(name, backend->name) != 0) continue;
        TurbidError cause;
        error_set(&cause, TURBID_BAD_INPUT, "the %s back end is not built into this turbid", backend->name);
        if (backend->runs_here && backend->runs_here(&cause)) return backend;
        if (is_auto) continue;
        *error = cause;
        return NULL;
    }
    error_set(error, TURBID_BAD_INPUT,
              "unknown back end '%s'; choose auto, scalar, avx2, avx512, neon or cuda", name);
    return NULL;
}

/* Folding a batch takes about as long as a photon for every 500 counters. */
static uint64_t batch_size_for(uint64_t counters) {
    return counters >> 20 ? UINT64_C(1) << (63 - __builtin_clzll(counters / 64)) : 0;
}

static bool attach(const Backend *backend, uint32_t rank_on_node, Job *job, TurbidError *error) {
    const Model *model = job->context;
    if (model->subtotals > MOST_SUBTOTALS)
        return refuse(error, "the paths of so many detectors in so many tissues need too much memory; "
                             "share the detectors among several runs");
    job->batch_size = batch_size_for(job->counters);
    job->derivation = derivation_of(model);
    if (backend->attach && !backend->attach(job, rank_on_node, error)) return false;
    const Backend *processor = backend->run ? backend : backend_choose("auto", error);
    return !model->replayed_tallies || replay_attach(job, model, processor->run, error);
}

bool perturbations_job_create(const Scene *scene, const double *mua, size_t count, const Backend *backend,
                              uint32_t rank_on_node, Job *job, TurbidError *error) {
    Model *model = malloc(sizeof *model);
    if (!model) return fail(error, "out of memory");
    *job = (Job){.counters = (1 + count) * layout_of(scene).counters, .context = model, .run = backend->run};
    if (model_build(scene, model, error) &&
        (!count || model_add_perturbations(scene, mua, count, model, error)) &&
        attach(backend, rank_on_node, job, error))
        return true;
    transport_job_free(job);
    return false;
}

bool transport_job_create(const Scene *scene, const Backend *backend, uint32_t rank_on_node, Job *job,
                          TurbidError *error) {
    return perturbations_job_create(scene, NULL, 0, backend, rank_on_node, job, error);
}

/* Only a detector that may catch a photon twice needs subtotals. */
static uint64_t detectors_with_subtotals(const Scene *scene) {
    const Geometry *geometry = &scene->geometry;
    if (geometry->type != GEOMETRY_VOXELS || !geometry->volume || !scene->detector_count) return 0;
    if (geometry->reentry && volume_has_outside(geometry->volume)) return scene->detector_count;
    uint64_t count = 0;
    for (const Detector *at = scene->detectors; at < scene->detectors + scene->detector_count; at++)
        count += at->shape == DETECTOR_FLAT && detector_place(geometry, at, (double[3]){0}) == DETECTOR_APART;
    return count;
}

uint64_t kernel_bytes(const Scene *scene, uint64_t perturbations) {
    enum { MOST_IN_FLIGHT = 48 };
    const uint64_t regions = scene_region_count(scene);
    if (regions <= FEW_PATHS) return 0; /* as good as none */
    const uint64_t subtotals =
        regions + (1 + perturbations) * detectors_with_subtotals(scene) * (1 + regions * PATH_PARTS);
    const uint64_t paths = perturbations || scene->detector_count ? PATH_VECTORS(regions) : 0;
    return MOST_IN_FLIGHT * (subtotals * sizeof(Subtotal) + paths * sizeof(float));
}

void transport_job_free(Job *job) {
    if (job->detach) job->detach(job);
    if (job->context) model_free((Model *)job->context);
    free((void *)job->context);
    *job = (Job){0};
}
