/* All the points of a sweep as one job, laid out by tally/parts.h. */
#ifndef TURBID_BACKEND_SWEEP_JOB_H
#define TURBID_BACKEND_SWEEP_JOB_H

#include "backend/backend.h"

/* Its items start at `first_photon`, as do the photons of each part. It borrows the scene, whose
 * importance map, if it has one, is that of the first part. */
bool sweep_job_create(const Scene *scene, uint64_t first_photon, const Backend *backend,
                      uint32_t rank_on_node, Job *job, TurbidError *error);

#endif
