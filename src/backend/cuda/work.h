/* What the host and the GPU's kernels both know. It compiles as C and as CUDA. */
#ifndef TURBID_BACKEND_CUDA_WORK_H
#define TURBID_BACKEND_CUDA_WORK_H

#include "transport/model.h"

#include <cuda_runtime_api.h>

enum { MOST_GPU_RECORDS = 1 << 22, BLOCK_THREADS = 128 };

/* What the host asks of a running kernel. */
typedef enum { GPU_GO_ON, GPU_LAUNCH_NO_MORE, GPU_GIVE_UP } GpuOrder;

/* Photons to run and the counters they add to, all in the GPU's memory. Blocks of threads share out several
 * copies of the counts, so that they seldom queue for the bright bins. A counter's value is the sum of its
 * counts, plus its `wraps` times 2^64. */
typedef struct {
    uint64_t *next_photon, end_photon;
    uint64_t *counts, *wraps;
    uint64_t counters;
    uint32_t copies;
    const volatile uint64_t *order; /* a GpuOrder */
    void *subtotals;                /* the model's count of them for each thread of `most_blocks` */
    float *paths; /* for each of those threads, if the model keeps more than FEW_PATHS; else NULL */
    uint32_t most_blocks;
    /* Brief records of detected photons, if the model has tallies to replay; else NULL. */
    uint32_t *detected;
    uint64_t *detected_count; /* may pass MOST_GPU_RECORDS */
} GpuWork;

#ifdef __cplusplus
extern "C" {
#endif
/* Both only start their kernel. The model's data is in the GPU's memory. */
cudaError_t gpu_start_transport(const Model *model, GpuWork work, uint32_t multiprocessors);
/* Leaves the first copy of `counts`, and `wraps`, as the counts and carries of a Batch. */
cudaError_t gpu_start_gathering(GpuWork work);
#ifdef __cplusplus
}
#endif

#endif
