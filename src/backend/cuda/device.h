/* The CUDA back end, for the table in backend.c. */
#ifndef TURBID_BACKEND_CUDA_DEVICE_H
#define TURBID_BACKEND_CUDA_DEVICE_H

#include "parallel/engine/job.h"

/* Refuses, with the cause, a machine without a driver or a GPU. */
bool gpu_is_present(TurbidError *error);

/* Turns a job whose context is a Model into one on a GPU, for one thread. Ranks on a machine take its GPUs in
 * turn. The job's `detach` gives it its Model back, also after a failure. */
bool gpu_attach(Job *job, uint32_t rank_on_node, TurbidError *error);

#endif
