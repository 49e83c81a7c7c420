#include <stdint.h>

#define any any_lane /* CUDA has one of its own */
#include "backend/cuda/gather.h"

static __global__ void gather_counters(const GpuWork work) {
    const uint64_t counter = (uint64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (counter < work.counters) gather_counter(&work, counter);
}

cudaError_t gpu_start_gathering(GpuWork work) {
    gather_counters<<<(uint32_t)(work.counters / BLOCK_THREADS + 1), BLOCK_THREADS>>>(work);
    return cudaGetLastError();
}
