/* Stands in for kernels.cu, and like it is compiled for each geometry. */
#include "backend/common/names.h"
#include "backend/cuda/emulation.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes to it */
static uint64_t fetch_and_add(uint64_t *sum, uint64_t amount) {
    return __atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
}

#include "backend/cuda/thread.h"

/* With just the model's own features, which shows that each stands alone. */
static void run_thread(const Model *model, const GpuWork *work, uint32_t block, uint32_t thread) {
    transport_photons(model, model->features, work, block, thread);
}

cudaError_t NAME_FOR(gpu_start, GEOMETRY)(const Model *model, GpuWork work, uint32_t multiprocessors) {
    return emulation_start(run_thread, model, work, multiprocessors);
}
