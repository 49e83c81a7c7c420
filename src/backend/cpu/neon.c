#include "backend/cpu/kernels.h"

#ifdef __aarch64__
#define LANES_NEON
#include "backend/cpu/processor.h"

uint64_t run_neon(const void *model, Range photons, Batch *batch, const atomic_bool *cut) {
    return run_model(model, photons, batch, cut);
}
#endif
