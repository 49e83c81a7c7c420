/* What the host and the GPU's kernels both know. It compiles as C and as CUDA. */
#ifndef TURBID_BACKEND_CUDA_WORK_H
#define TURBID_BACKEND_CUDA_WORK_H

#include "backend/common/record.h"
#include "transport/model.h"

#include <cuda_runtime_api.h>

enum { BLOCK_THREADS = 128 };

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
    float *paths;    /* for each of those threads, if the model keeps more than FEW_PATHS; else NULL */
    uint32_t *banks; /* for each of those threads, if packets split; else NULL */
    uint32_t most_blocks;
    /* Records of detected photons. The count may pass the capacity. */
    uint32_t *records;
    RecordShape record_shape; /* none are made where it has no words */
    uint64_t *record_count, record_capacity;
} GpuWork;

#ifdef __cplusplus
extern "C" {
#endif
/* These only start their kernel. The model's arrays are in the GPU's memory. */
typedef cudaError_t GpuStart(const Model *model, GpuWork work, uint32_t multiprocessors);
#define DECLARE_START(name) GpuStart gpu_start_##name;
EACH_GEOMETRY(DECLARE_START)
#undef DECLARE_START
/* Leaves the first copy of `counts`, and `wraps`, as the counts and carries of a Batch. */
cudaError_t gpu_start_gathering(GpuWork work);
#ifdef __cplusplus
}
#endif

#endif
