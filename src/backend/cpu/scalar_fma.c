/* The scalar back end for x86 processors with multiply-adds, each of which is otherwise a call to libm. */
#include "backend/cpu/kernels.h"

#ifdef __x86_64__
#include "backend/cpu/processor.h"

uint64_t run_scalar_fma(const void *model, Range photons, Batch *batch, const atomic_bool *cut) {
    return run_model(model, photons, batch, cut);
}
#endif
