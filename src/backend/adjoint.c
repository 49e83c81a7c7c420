#include "backend/adjoint.h"

#include "transport/adjoint_model.h"

#include <stdlib.h>

/* A stop waits for the second histories of this many photons. */
enum { PHOTONS_AT_ONCE = 4096 };

typedef struct {
    Job forward;
    Model backward;
    KernelEntry *kernel;
    uint64_t at_once;
} Adjoint;

static uint64_t run_both_ways(const void *context, Range photons, Batch *batch, const atomic_bool *cut) {
    const Adjoint *adjoint = context;
    const atomic_bool never = false;
    batch->pieces = 1; /* the second histories are in one */
    uint64_t end = photons.first;
    do {
        const Range some = {end, photons.end - end > adjoint->at_once ? end + adjoint->at_once : photons.end};
        end = adjoint->forward.run(adjoint->forward.context, some, batch, cut);
        if (end == some.first ||
            adjoint->kernel(&adjoint->backward, (Range){some.first, end}, batch, &never) < end)
            return photons.first;
    } while (end < photons.end && !atomic_load(cut));
    return end;
}

static void detach(Job *job) {
    Adjoint *adjoint = (Adjoint *)job->context;
    *job = adjoint->forward;
    model_free(&adjoint->backward);
    free(adjoint);
    if (job->detach) job->detach(job);
}

bool adjoint_attach(Job *job, const Scene *scene, const Model *model, KernelEntry *kernel,
                    TurbidError *error) {
    Adjoint *adjoint = malloc(sizeof *adjoint);
    if (!adjoint) return fail(error, "out of memory");
    /* Tallies are derived, and a device's counters fetched, once for each batch. */
    const bool is_whole = job->derivation.context || job->chunk_size;
    *adjoint = (Adjoint){*job, .kernel = kernel, .at_once = is_whole ? UINT64_MAX : PHOTONS_AT_ONCE};
    job->context = adjoint;
    job->run = run_both_ways;
    job->detach = detach;
    job->chunk_size = 0;
    return model_build_backward(scene, model, &adjoint->backward, error);
}
