#include "backend/cpu/processor.h"

uint64_t run_scalar(const void *model, Range photons, Batch *batch, const atomic_bool *cut) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("fma")) return run_scalar_fma(model, photons, batch, cut);
#endif
    return run_model(model, photons, batch, cut);
}
