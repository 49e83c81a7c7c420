/* The table of back ends. */
#include "backend/backend.h"

#include "backend/cuda/device.h"
#include "geometry/list.h"

#include <strings.h>

static bool always(TurbidError *error) {
    (void)error;
    return true;
}

#ifdef __x86_64__
static bool has_avx2(TurbidError *error) {
    return (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) ||
           refuse(error, "the avx2 back end cannot run on this processor");
}

static bool has_avx512(TurbidError *error) {
    return (has_avx2(error) && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) ||
           refuse(error, "the avx512 back end cannot run on this processor");
}
#define ON_X86(...) __VA_ARGS__
#else
#define ON_X86(...)
#endif

#ifdef __aarch64__
#define ON_ARM(...) __VA_ARGS__
#else
#define ON_ARM(...)
#endif

#ifdef TURBID_CUDA
#define WITH_CUDA(...) __VA_ARGS__
#else
#define WITH_CUDA(...)
#endif

#define DECLARE_KERNELS(name)                                                                                \
    KernelEntry run_scalar_##name, run_scalar_fma_##name, run_avx2_##name, run_avx512_##name, run_neon_##name;
EACH_GEOMETRY(DECLARE_KERNELS)
#define SCALAR_ENTRY(name) run_scalar_##name,
#define SCALAR_FMA_ENTRY(name) run_scalar_fma_##name,
#define AVX2_ENTRY(name) run_avx2_##name,
#define AVX512_ENTRY(name) run_avx512_##name,
#define NEON_ENTRY(name) run_neon_##name,
#define KERNEL_FINDER(function, entry)                                                                       \
    static KernelEntry *function(uint32_t geometry) {                                                        \
        return (KernelEntry *const[]){EACH_GEOMETRY(entry)}[geometry];                                       \
    }

KERNEL_FINDER(scalar_kernel, SCALAR_ENTRY)
ON_ARM(KERNEL_FINDER(neon_kernel, NEON_ENTRY))

#ifdef __x86_64__
KERNEL_FINDER(scalar_fma_kernel, SCALAR_FMA_ENTRY)
KERNEL_FINDER(avx2_kernel, AVX2_ENTRY)
KERNEL_FINDER(avx512_kernel, AVX512_ENTRY)

static KernelEntry *any_scalar_kernel(uint32_t geometry) {
    return __builtin_cpu_supports("fma") ? scalar_fma_kernel(geometry) : scalar_kernel(geometry);
}
#else
#define any_scalar_kernel scalar_kernel
#endif

/* The scalar back end runs anywhere, so "auto" never comes to cuda, which has yet to be proved on a GPU. */
const Backend BACKENDS[] = {{.name = "avx512", ON_X86(.runs_here = has_avx512, .kernel = avx512_kernel)},
                            {.name = "avx2", ON_X86(.runs_here = has_avx2, .kernel = avx2_kernel)},
                            {.name = "neon", ON_ARM(.runs_here = always, .kernel = neon_kernel)},
                            {.name = "scalar", .runs_here = always, .kernel = any_scalar_kernel},
                            {.name = "cuda", WITH_CUDA(.runs_here = gpu_is_present, .attach = gpu_attach)},
                            {0}};

const Backend *backend_choose(const char *name, TurbidError *error) {
    const bool is_auto = strcasecmp(name, "auto") == 0;
    for (const Backend *backend = BACKENDS; backend->name; backend++) {
        if (!is_auto && strcasecmp(name, backend->name) != 0) continue;
        TurbidError cause;
        error_set(&cause, TURBID_BAD_INPUT, "the %s back end is not built into this turbid", backend->name);
        if (backend->runs_here && backend->runs_here(&cause)) return backend;
        if (is_auto) continue;
        *error = cause;
        return NULL;
    }
    error_set(error, TURBID_BAD_INPUT,
              "unknown back end '%s'; choose auto, scalar, avx2, avx512, neon or cuda", name);
    return NULL;
}
