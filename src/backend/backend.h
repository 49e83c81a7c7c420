/* A back end runs photons on one kind of hardware. All of them give the same bits. */
#ifndef TURBID_BACKEND_BACKEND_H
#define TURBID_BACKEND_BACKEND_H

#include "backend/common/entry.h"
#include "scene/scene.h"

/* Rises whenever a scene, seed and photon count would give another digest. */
enum { PHYSICS_VERSION = 5 };

typedef struct {
    const char *name;
    /* Refuses a machine that it cannot run on. NULL for a back end that is not built in. */
    bool (*runs_here)(TurbidError *error);
    /* One of these is set. A processor has a kernel for each geometry, by the model's `geometry_index`. */
    KernelEntry *(*kernel)(uint32_t geometry);
    /* A device takes over a job whose context is a Model. One thread then drives it. */
    bool (*attach)(Job *job, uint32_t rank_on_node, TurbidError *error);
} Backend;

/* Every back end that has a name, fastest first, up to one whose name is NULL. */
extern const Backend BACKENDS[];

/* The back end of that name, or for "auto" the processor's fastest. NULL if it is unknown or cannot run. */
const Backend *backend_choose(const char *name, TurbidError *error);

/* The scene, with its seed, as a job whose items are photons and whose counters follow layout_of. */
bool transport_job_create(const Scene *scene, const Backend *backend, uint32_t rank_on_node, Job *job,
                          TurbidError *error);

/* A scene that borrows from this one and gives the same records with less work. */
Scene scene_for_records(const Scene *scene);

/* What a point of a sweep has besides its scene. */
typedef struct {
    const Backend *backend;
    uint32_t rank_on_node;
    struct ModelCache *cache; /* of transport/model.h; may be NULL */
    /* Those that reuse its paths, and whose counters follow its own: see model_add_perturbations. */
    size_t perturbations;
    const double *mua;
} PointOptions;

bool point_job_create(const Scene *scene, PointOptions options, Job *job, TurbidError *error);
void transport_job_free(Job *job);
/* The most that a processor's kernel takes for its photons' scores and paths in each region. */
uint64_t kernel_bytes(const Scene *scene, uint64_t perturbations);

#endif
