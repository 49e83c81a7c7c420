/* Adjoint sensitivities: each photon number has a second history, which runs backwards from a detector. */
#ifndef TURBID_BACKEND_ADJOINT_H
#define TURBID_BACKEND_ADJOINT_H

#include "backend/common/entry.h"
#include "parallel/engine/job.h"
#include "transport/model.h"

/* Wraps a job of the scene's model. The second histories run on the processor, with `kernel`. */
bool adjoint_attach(Job *job, const Scene *scene, const Model *model, KernelEntry *kernel,
                    TurbidError *error);

#endif
