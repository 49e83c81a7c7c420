#include <Random123/philox.h> /* with the C++ library, before our macros */
#include <algorithm>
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

#include "backend/cuda/thread.h"

template <GeometryType geometry, Level level>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    transport(const __grid_constant__ Model model, const __grid_constant__ GpuWork work) {
    transport_photons(&model, Features{geometry, level}, &work, blockIdx.x, threadIdx.x);
}

static __global__ void gather_counters(const GpuWork work) {
    const uint64_t counter = (uint64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (counter < work.counters) gather_counter(&work, counter);
}

/* Threads take photons until none are left, so there are only as many as can run at once. */
template <GeometryType geometry, Level level>
static cudaError_t start(const Model *model, GpuWork work, uint32_t multiprocessors) {
    int blocks = 0;
    const cudaError_t status =
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, transport<geometry, level>, BLOCK_THREADS, 0);
    if (status != cudaSuccess) return status;
    const uint32_t at_once = multiprocessors * (uint32_t)blocks;
    const uint32_t grid = std::min(at_once, work.most_blocks);
    transport<geometry, level><<<grid, BLOCK_THREADS>>>(*model, work);
    return cudaGetLastError();
}

cudaError_t gpu_start_transport(const Model *model, GpuWork work, uint32_t multiprocessors) {
#define START(name, geometry, level)                                                                         \
    if (serves(geometry, level, model->features)) return start<geometry, level>(model, work, multiprocessors);
    EACH_KERNEL(START)
    return cudaErrorInvalidValue;
}

cudaError_t gpu_start_gathering(GpuWork work) {
    gather_counters<<<(uint32_t)(work.counters / BLOCK_THREADS + 1), BLOCK_THREADS>>>(work);
    return cudaGetLastError();
}
