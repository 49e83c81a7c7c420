/* All the points of a sweep as one job, laid out by tally/parts.h. */
#ifndef TURBID_BACKEND_SWEEP_JOB_H
#define TURBID_BACKEND_SWEEP_JOB_H

#include "backend/backend.h"

typedef struct {
    uint64_t first_photon; /* of the items, and of the photons of each part */
    const Backend *backend;
    uint32_t rank_on_node;
    bool is_for_records; /* each part runs its scene_for_records, and has the counters of that */
} JobOptions;

/* The job of a sweep, or of a scene without one. It borrows the scene, whose importance map, if it has one,
 * is that of the first part. */
bool scene_job_create(const Scene *scene, JobOptions options, Job *job, TurbidError *error);

#endif
