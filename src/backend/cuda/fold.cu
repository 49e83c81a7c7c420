#include <stdint.h>

#define any any_lane /* CUDA has one of its own */
#include "backend/cuda/fold.h"

static __global__ void fold_counters(const __grid_constant__ Model model,
                                     const __grid_constant__ GpuFold fold) {
    const uint64_t thread = (uint64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (thread < fold.threads) fold_in_thread(&model, &fold, thread);
}

cudaError_t gpu_start_folding(const Model *model, GpuFold fold) {
    fold_counters<<<(uint32_t)(fold.threads / BLOCK_THREADS + 1), BLOCK_THREADS>>>(*model, fold);
    return cudaGetLastError();
}
