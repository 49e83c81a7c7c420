#include "backend/cpu/kernels.h"

#ifdef __x86_64__
#define LANES_AVX2
#include "backend/cpu/processor.h"

uint64_t run_avx2(const void *model, Range photons, Batch *batch, const atomic_bool *cut) {
    return run_model(model, photons, batch, cut);
}
#endif
