/* The transport kernels for a GPU. The build compiles this file for each geometry, and defines GEOMETRY. */
#include <Random123/philox.h> /* with the C++ library, before our macros */
#include <stdint.h>

#define any any_lane /* CUDA has one of its own */
#define restrict __restrict__

static __device__ __forceinline__ uint64_t clock_cycles(void) { return (uint64_t)clock64(); }

#ifdef APPROXIMATE /* only to measure what equal bits cost */
#include "lanes/math.h"
#define minus_log(a) (-__logf(a))
#define sin_pi(h) __sinf((h) * (float)M_PI)
#define cos_pi(h) __cosf((h) * (float)M_PI)
#endif

#include "backend/common/names.h"
#include "backend/cuda/thread.h"

/* On a multiprocessor. With two, a thread may have 255 registers; with more the kernels spill. */
#ifndef LEAST_BLOCKS
#define LEAST_BLOCKS 2
#endif

template <Features features>
static __global__ void __launch_bounds__(BLOCK_THREADS, LEAST_BLOCKS)
    transport(const __grid_constant__ Model model, const __grid_constant__ GpuWork work) {
    __shared__ uint64_t own[OWN_COUNTS];
    const Scorer scorer = scorer_of_block(&model, &work, blockIdx.x, own);
    for (uint32_t i = threadIdx.x; i < OWN_COUNTS; i += BLOCK_THREADS) own[i] = 0;
    __syncthreads();
    transport_photons(scorer, features, blockIdx.x * BLOCK_THREADS + threadIdx.x);
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < OWN_COUNTS; i += BLOCK_THREADS) hand_in_own_count(&scorer, i);
}

/* Threads take photons until none are left, so there are only as many as can run at once. */
template <Features features>
static cudaError_t start(const Model *model, GpuWork work, uint32_t multiprocessors) {
    int blocks = 0;
    const cudaError_t status =
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, transport<features>, BLOCK_THREADS, 0);
    if (status != cudaSuccess) return status;
    const uint32_t at_once = multiprocessors * (uint32_t)blocks;
    const uint32_t grid = at_once < work.most_blocks ? at_once : work.most_blocks;
    transport<features><<<grid, BLOCK_THREADS>>>(*model, work);
    return cudaGetLastError();
}

cudaError_t NAME_FOR(gpu_start, GEOMETRY)(const Model *model, GpuWork work, uint32_t multiprocessors) {
    constexpr Features usual = GEOMETRY_HAS_REGIONS ? TIMED_FEATURES : BASIC_FEATURES;
    return HAS_ALL_FEATURES(usual, model->features) ? start<usual>(model, work, multiprocessors)
                                                    : start<ALL_FEATURES>(model, work, multiprocessors);
}
