/* Stands in for the CUDA runtime and runs the GPU's threads on the processor, so that all of the back end but
 * the .cu files is tested without a GPU. GPU_COUNT, GPU_MIB and GPU_FAULT (the kernel that fails, from 1) and
 * GPU_ROUNDS (of a thread in a launch) in the environment shape the machine. GPU_LOG names a file that gets a
 * line for each launch, with its photons, and for each copy to the host, with its bytes. */
#include "backend/cuda/emulation.h"
#include "backend/cuda/fold.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t setting(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : usual;
}

static uint64_t kernels_started;

static void log_event(const char *kind, uint64_t amount) {
    const char *path = getenv("GPU_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log) return;
    fprintf(log, "%s %" PRIu64 "\n", kind, amount);
    fclose(log);
}

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorNoDevice ? "no device" : "emulated fault";
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = (int)setting("GPU_COUNT", 1);
    return *count ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaSetDevice(int device) {
    return (uint64_t)device < setting("GPU_COUNT", 1) ? cudaSuccess : cudaErrorInvalidDevice;
}
cudaError_t cudaSetDeviceFlags(unsigned int flags) {
    return flags <= cudaDeviceMask ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    fprintf(stderr, "emulating GPU %d\n", device);
    *value = 3;
    return attr == cudaDevAttrMultiProcessorCount ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    *free = *total = setting("GPU_MIB", 4096) << 20;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    *devPtr = size <= setting("GPU_MIB", 4096) << 20 ? malloc(size) : NULL;
    if (*devPtr) memset(*devPtr, 0xa5, size);
    return *devPtr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFree(void *devPtr) {
    free(devPtr);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count) {
    memset(devPtr, value, count);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind) {
    if (kind == cudaMemcpyDeviceToHost) log_event("copy", count);
    memcpy(dst, src, count);
    return cudaSuccess;
}

/* A kernel runs beside the host. */
typedef struct {
    Model model;
    GpuWork work;
    EmulatedThread *run;
    uint32_t blocks;
    pthread_t thread;
} Running;

static _Thread_local Running running;

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    if (stream) return cudaErrorInvalidValue;
    if (pthread_tryjoin_np(running.thread, NULL) != 0) return cudaErrorNotReady;
    return kernels_started == setting("GPU_FAULT", 0) ? cudaErrorLaunchFailure : cudaSuccess;
}

/* Each block gets a share of the photons, so that all copies of the counts are used. */
static void *run_blocks(void *context) {
    Running *kernel = context;
    GpuWork *work = &kernel->work;
    uint64_t *next = &work->progress->next_photon;
    const uint64_t first = *next, photons = work->end_photon - first;
    for (uint32_t block = 0; block < kernel->blocks; block++) {
        work->end_photon = first + photons * (block + 1) / kernel->blocks;
        kernel->run(&kernel->model, work, block, setting("GPU_ROUNDS", 1 << 16));
        if (*next > work->end_photon && block + 1 < kernel->blocks) *next = work->end_photon;
    }
    log_event("launch", (*next < work->end_photon ? *next : work->end_photon) - first);
    return NULL;
}

cudaError_t emulation_start(EmulatedThread *run, const Model *model, GpuWork work, uint32_t multiprocessors) {
    kernels_started++;
    running = (Running){*model, work, run,
                        .blocks = multiprocessors < work.most_blocks ? multiprocessors : work.most_blocks};
    return pthread_create(&running.thread, NULL, run_blocks, &running) ? cudaErrorLaunchFailure : cudaSuccess;
}

cudaError_t gpu_start_folding(const Model *model, GpuFold fold) {
    for (uint64_t thread = 0; thread < fold.threads; thread++) fold_in_thread(model, &fold, thread);
    return cudaSuccess;
}
