/* The second model of a scene with adjoint sensitivities, in which its detectors are the sources. */
#ifndef TURBID_TRANSPORT_ADJOINT_MODEL_H
#define TURBID_TRANSPORT_ADJOINT_MODEL_H

#include "transport/model.h"

/* It scores only the detectors' fields, in the scene's own counters, and shares the geometry of the scene's
 * model. Release it with model_free, also after a failure. */
bool model_build_backward(const Scene *scene, const Model *forward, Model *model, TurbidError *error);

#endif
