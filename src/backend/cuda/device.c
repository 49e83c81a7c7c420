#include "backend/cuda/device.h"

#include "backend/cuda/work.h"
#include "backend/derive.h"
#include "backend/patience.h"
#include "lanes/lanes.h"
#include "tally/detected.h"
#include "transport/history.h"
#include "transport/paths.h"

#include <inttypes.h>
#include <stdlib.h>

enum { TASK_PHOTONS = 1 << 28 };
/* No GPU runs more blocks on a multiprocessor. */
enum { MOST_BLOCKS_EACH = 2048 / BLOCK_THREADS };
/* Fewer threads run where their subtotals and paths would take more than this part of the free memory. The
 * limit keeps the subtotals' numbers within 32 bits. */
enum { THREADS_MEMORY_DIVISOR = 8, MOST_THREADS_GIB = 16 };
/* All copies of the counts should fit in the GPU's second-level cache. */
enum { MOST_COPIES = 64, COPIES_BYTES = 16 << 20 };

typedef struct {
    const Model *model;
    Model on_device;
    GpuWork work;
    int device;
    uint32_t multiprocessors;
    cudaStream_t orders; /* passes a running kernel */
    void *memory;        /* all that it has on the device */
    size_t work_bytes;   /* the first of that, which each task starts at zero */
} Gpu;

#define CHECK(call, error) succeeded(call, #call, error)

static bool succeeded(cudaError_t status, const char *call, TurbidError *error) {
    return status == cudaSuccess ||
           fail(error, "the GPU failed: %s, in %s", cudaGetErrorString(status), call);
}

static bool count_devices(int *count, TurbidError *error) {
    const cudaError_t status = cudaGetDeviceCount(count);
    if (status == cudaSuccess && *count > 0) return true;
    return refuse(error, "the cuda back end finds no GPU to use: %s",
                  status == cudaErrorInsufficientDriver
                      ? "NVIDIA's driver is missing, or too old for this build"
                      : cudaGetErrorString(status ? status : cudaErrorNoDevice));
}

bool gpu_is_present(TurbidError *error) { return count_devices(&(int){0}, error); }

/* Waits for the kernel, and passes on a cut. `order` gets the last that it was given. */
static bool await_kernel(const Gpu *gpu, const atomic_bool *cut, uint64_t *order, TurbidError *error) {
    Patience patience = {0};
    cudaError_t status = cudaSuccess;
    while ((status = cudaStreamQuery(NULL)) == cudaErrorNotReady) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        const uint64_t given = *order;
        if (!*cut) patience = (Patience){0};
        if (*cut && given != GPU_GIVE_UP)
            *order = patience_has_ended(&patience) ? GPU_GIVE_UP : GPU_LAUNCH_NO_MORE;
        if (*order != given && !(CHECK(cudaMemcpyAsync((void *)gpu->work.order, order, sizeof *order,
                                                       cudaMemcpyHostToDevice, gpu->orders),
                                       error) &&
                                 CHECK(cudaStreamSynchronize(gpu->orders), error)))
            return false;
    }
    return succeeded(status, "the transport kernel", error);
}

/* Returns the end of the photons that it ran whole. */
static uint64_t run_kernel(const Gpu *gpu, Range photons, const atomic_bool *cut, TurbidError *error) {
    GpuWork work = gpu->work;
    work.end_photon = photons.end;
    uint64_t order = GPU_GO_ON, next = photons.first;
    const bool ok = CHECK(cudaMemcpy(work.next_photon, &next, sizeof next, cudaMemcpyHostToDevice), error) &&
                    CHECK(gpu_start_transport(&gpu->on_device, work, gpu->multiprocessors), error) &&
                    await_kernel(gpu, cut, &order, error) &&
                    CHECK(cudaMemcpy(&next, work.next_photon, sizeof next, cudaMemcpyDeviceToHost), error);
    if (!ok || order == GPU_GIVE_UP) return photons.first;
    return next < photons.end ? next : photons.end;
}

static bool fetch_detected(const GpuWork *work, DetectedPhotons *detected, TurbidError *error) {
    uint64_t count = 0;
    if (!CHECK(cudaMemcpy(&count, work->detected_count, sizeof count, cudaMemcpyDeviceToHost), error))
        return false;
    if (count > MOST_GPU_RECORDS)
        return fail(
            error,
            "too many detectors catch the same photons for a GPU to replay them; use another back end");
    uint32_t *words = count ? detected_add(detected, count * BRIEF_RECORD_WORDS) : NULL;
    return !words || CHECK(cudaMemcpy(words, work->detected, count * BRIEF_RECORD_WORDS * sizeof *words,
                                      cudaMemcpyDeviceToHost),
                           error);
}

static uint64_t run_on_gpu(const void *context, Range photons, Batch *batch, const atomic_bool *cut) {
    const Gpu *gpu = context;
    const GpuWork *work = &gpu->work;
    TurbidError *error = &batch->failure;
    const size_t bytes = work->counters * sizeof(uint64_t);
    const bool ok =
        CHECK(cudaSetDevice(gpu->device), error) && CHECK(cudaMemset(gpu->memory, 0, gpu->work_bytes), error);
    const uint64_t end = ok && !*cut ? run_kernel(gpu, photons, cut, error) : photons.first;
    if (end > photons.first && (!work->detected || fetch_detected(work, batch->detected, error)) &&
        CHECK(gpu_start_gathering(*work), error) &&
        CHECK(cudaMemcpy(batch->counts, work->counts, bytes, cudaMemcpyDeviceToHost), error) &&
        CHECK(cudaMemcpy(batch->carries, work->wraps, bytes, cudaMemcpyDeviceToHost), error)) {
        nonzero_set(batch->nonzero, (Range){0, work->counters}, true);
        derive_tallies(gpu->model, batch);
    }
    return end;
}

static bool choose_device(Gpu *gpu, uint32_t rank_on_node, TurbidError *error) {
    int count = 0, multiprocessors = 0;
    if (!count_devices(&count, error)) return false;
    gpu->device = (int)(rank_on_node % (uint32_t)count);
    /* Waiting by sleeping leaves the core to a rank on the processor. */
    const bool ok =
        CHECK(cudaSetDevice(gpu->device), error) &&
        CHECK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), error) &&
        CHECK(cudaStreamCreateWithFlags(&gpu->orders, cudaStreamNonBlocking), error) &&
        CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu->device), error);
    gpu->multiprocessors = (uint32_t)multiprocessors;
    return ok;
}

static bool allocate(Gpu *gpu, uint64_t bytes, TurbidError *error) {
    size_t available = 0, total = 0;
    if (!CHECK(cudaMemGetInfo(&available, &total), error)) return false;
    const cudaError_t status = cudaMalloc(&gpu->memory, bytes);
    if (status != cudaErrorMemoryAllocation) return succeeded(status, "cudaMalloc", error);
    return refuse(error,
                  "the scene needs %" PRIu64
                  " MiB on GPU %d, which has %zu MiB free of %zu; use fewer bins, or another back end",
                  (bytes >> 20) + 1, gpu->device, available >> 20, total >> 20);
}

static bool load(Gpu *gpu, uint64_t counters, TurbidError *error) {
    const uint64_t fitting = COPIES_BYTES / (counters * sizeof(uint64_t)) + 1;
    const uint32_t copies = (uint32_t)(fitting < MOST_COPIES ? fitting : MOST_COPIES);
    const uint64_t record_words =
        gpu->model->replayed_tallies ? MOST_GPU_RECORDS / 2 * BRIEF_RECORD_WORDS : 0;
    const uint32_t kept_paths = gpu->model->kept_paths;
    const uint64_t subtotal_bytes = (uint64_t)BLOCK_THREADS * gpu->model->subtotals * sizeof(Subtotal),
                   path_bytes =
                       kept_paths > FEW_PATHS ? BLOCK_THREADS * PATH_VECTORS(kept_paths) * sizeof(float) : 0,
                   block_bytes = subtotal_bytes + path_bytes;
    size_t available = 0;
    if (!CHECK(cudaMemGetInfo(&available, &(size_t){0}), error)) return false;
    const uint64_t share = available / THREADS_MEMORY_DIVISOR, most = (uint64_t)MOST_THREADS_GIB << 30;
    const uint64_t within_budget = (share < most ? share : most) / (block_bytes + 1) + 1,
                   at_once = (uint64_t)gpu->multiprocessors * MOST_BLOCKS_EACH;
    const uint64_t blocks = within_budget < at_once ? within_budget : at_once;
    const uint64_t counts_end = 3 + (1 + copies) * counters;
    gpu->work_bytes = counts_end * sizeof(uint64_t) + blocks * block_bytes;
    const uint64_t words = gpu->work_bytes / sizeof(uint64_t) + record_words;
    if (!allocate(gpu, words * sizeof(uint64_t) + gpu->model->data_bytes, error)) return false;
    uint64_t *memory = gpu->memory;
    gpu->work = (GpuWork){
        .next_photon = memory,
        .detected_count = memory + 1,
        .order = memory + 2,
        .wraps = memory + 3,
        .counts = memory + 3 + counters,
        .subtotals = memory + counts_end,
        .paths =
            path_bytes ? (float *)(memory + counts_end + blocks * subtotal_bytes / sizeof *memory) : NULL,
        .most_blocks = (uint32_t)blocks,
        .detected = record_words ? (uint32_t *)(memory + words - record_words) : NULL,
        .counters = counters,
        .copies = copies};
    gpu->on_device = *gpu->model;
    gpu->on_device.data = (char *)(memory + words);
    return CHECK(
        cudaMemcpy(gpu->on_device.data, gpu->model->data, gpu->model->data_bytes, cudaMemcpyHostToDevice),
        error);
}

static void detach(Job *job) {
    Gpu *gpu = (Gpu *)job->context;
    job->context = gpu->model;
    if (gpu->memory) (void)cudaFree(gpu->memory); /* a failure here comes after the last result was checked */
    if (gpu->orders) (void)cudaStreamDestroy(gpu->orders);
    free(gpu);
}

bool gpu_attach(Job *job, uint32_t rank_on_node, TurbidError *error) {
    Gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) return fail(error, "out of memory");
    gpu->model = job->context;
    job->context = gpu;
    job->run = run_on_gpu;
    job->detach = detach;
    job->chunk_size = TASK_PHOTONS;
    return choose_device(gpu, rank_on_node, error) && load(gpu, job->counters, error);
}
