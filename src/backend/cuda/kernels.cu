/* The transport kernels for a GPU. The build compiles this file for each geometry, and defines GEOMETRY. */
#include <Random123/philox.h> /* with the C++ library, before our macros */
#include <stdint.h>

#define any any_lane /* CUDA has one of its own */
#define restrict __restrict__

static __device__ __forceinline__ uint64_t fetch_and_add(uint64_t *sum, uint64_t amount) {
    return atomicAdd((unsigned long long *)sum, amount);
}

#ifdef APPROXIMATE /* only to measure what equal bits cost */
#include "lanes/math.h"
#define minus_log(a) (-__logf(a))
#define sin_pi(h) __sinf((h) * (float)M_PI)
#define cos_pi(h) __cosf((h) * (float)M_PI)
#endif

#include "backend/common/names.h"
#include "backend/cuda/thread.h"

template <Features features>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    transport(const __grid_constant__ Model model, const __grid_constant__ GpuWork work) {
    transport_photons(&model, features, &work, blockIdx.x, threadIdx.x);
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
#define TRY_KERNEL(name, set, is_built)                                                                      \
    if constexpr (is_built)                                                                                  \
        if (HAS_ALL_FEATURES(set, model->features)) return start<set>(model, work, multiprocessors);
    EACH_FEATURE_SET(TRY_KERNEL)
    return cudaErrorInvalidValue;
}
