/* Sensitivity: the photons that detectors caught in a batch run again, and score their paths with the weight
 * that they arrived with. */
#ifndef TURBID_BACKEND_REPLAY_H
#define TURBID_BACKEND_REPLAY_H

#include "backend/common/entry.h"
#include "transport/model.h"

/* Has a processor's kernel replay after each of the job's batches. The job's `detach` undoes it. */
bool replay_attach(Job *job, const Scene *scene, const Model *model, KernelEntry *kernel, TurbidError *error);

#endif
