/* Stands in for kernels.cu, and like it is compiled for each geometry. */
#include "backend/common/names.h"
#include "backend/cuda/emulation.h"

static _Thread_local uint64_t cycles, cycles_per_look;

static uint64_t clock_cycles(void) { return cycles += cycles_per_look; }

#include "backend/cuda/thread.h"

/* With just the model's own features, which shows that each stands alone. */
static void run_thread(const Model *model, const GpuWork *work, uint32_t block, uint64_t rounds) {
    cycles_per_look = (uint64_t)LAUNCH_CYCLES * ROUNDS_BETWEEN_CLOCKS / rounds;
    uint64_t own[OWN_COUNTS] = {0};
    const Scorer scorer = scorer_of_block(model, work, block, own);
    transport_photons(scorer, model->features, block * BLOCK_THREADS + block % BLOCK_THREADS);
    for (uint32_t i = 0; i < OWN_COUNTS; i++) hand_in_own_count(&scorer, i);
}

cudaError_t NAME_FOR(gpu_start, GEOMETRY)(const Model *model, GpuWork work, uint32_t multiprocessors) {
    return emulation_start(run_thread, model, work, multiprocessors);
}
