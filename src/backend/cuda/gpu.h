/* What the host keeps of the GPU that runs one model. */
#ifndef TURBID_BACKEND_CUDA_GPU_H
#define TURBID_BACKEND_CUDA_GPU_H

#include "backend/cuda/work.h"
#include "parallel/engine/job.h"

typedef struct {
    const Model *model;
    Model on_device;
    GpuWork work;
    GpuSums sums;
    int device;
    uint32_t multiprocessors;
    void *memory;      /* all that it has on the device, but for the geometry */
    size_t work_bytes; /* the first of that, which each task starts at zero */
} Gpu;

#define CHECK(call, error) succeeded(call, #call, error)

static inline bool succeeded(cudaError_t status, const char *call, TurbidError *error) {
    return status == cudaSuccess ||
           fail(error, "the GPU failed: %s, in %s", cudaGetErrorString(status), call);
}

static inline bool copy_to_gpu(void *to, const void *from, size_t bytes, TurbidError *error) {
    return CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), error);
}

static inline bool copy_from_gpu(void *to, const void *from, size_t bytes, TurbidError *error) {
    return CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), error);
}

/* A Job's `run`, with a Gpu as its context. */
uint64_t gpu_run_task(const void *context, Range photons, Batch *batch, const atomic_bool *cut);

#endif
