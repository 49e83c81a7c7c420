/* The kernel, compiled once for each instruction set. Each is a Job's `run`, with a Model as its context. */
#ifndef TURBID_BACKEND_CPU_KERNELS_H
#define TURBID_BACKEND_CPU_KERNELS_H

#include "parallel/engine/job.h"

typedef uint64_t Kernel(const void *model, Range photons, Batch *batch, const atomic_bool *cut);
Kernel run_scalar, run_scalar_fma, run_avx2, run_avx512, run_neon;

#endif
