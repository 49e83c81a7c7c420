#include "backend/cuda/device.h"

#include "backend/common/derive.h"
#include "backend/common/grace.h"
#include "backend/cuda/work.h"
#include "lanes/lanes.h"
#include "tally/detected.h"
#include "transport/bank.h"
#include "transport/history.h"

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
    cudaStream_t orders; /* carries orders to a kernel while it runs */
    void *memory;        /* all that it has on the device, but for the geometry */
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
    GracePeriod grace = {0};
    cudaError_t status = cudaSuccess;
    while ((status = cudaStreamQuery(NULL)) == cudaErrorNotReady) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        const uint64_t given = *order;
        if (!*cut) grace = (GracePeriod){0};
        if (*cut && given != GPU_GIVE_UP) *order = grace_has_ended(&grace) ? GPU_GIVE_UP : GPU_LAUNCH_NO_MORE;
        if (*order != given && !(CHECK(cudaMemcpyAsync((void *)gpu->work.order, order, sizeof *order,
                                                       cudaMemcpyHostToDevice, gpu->orders),
                                       error) &&
                                 CHECK(cudaStreamSynchronize(gpu->orders), error)))
            return false;
    }
    return succeeded(status, "the transport kernel", error);
}

#define START_ENTRY(name) gpu_start_##name,
static GpuStart *const STARTS[] = {EACH_GEOMETRY(START_ENTRY)};

static bool copy_to_gpu(void *to, const void *from, size_t bytes, TurbidError *error) {
    return CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), error);
}

static bool copy_from_gpu(void *to, const void *from, size_t bytes, TurbidError *error) {
    return CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), error);
}

/* Moves the records from the GPU to the list. */
static bool fetch_records(const GpuWork *work, DetectedPhotons *detected, TurbidError *error) {
    uint64_t count = 0;
    TRY(copy_from_gpu(&count, work->record_count, sizeof count, error));
    if (count > work->record_capacity)
        return fail(error, "detectors detect the same photons too often for a GPU to keep their records; use "
                           "another back end");
    uint32_t *words = count ? detected_add(detected, count * RECORD_SIZE(work->record_shape)) : NULL;
    if (words)
        TRY(copy_from_gpu(words, work->records, count * RECORD_SIZE(work->record_shape) * sizeof *words,
                          error));
    return CHECK(cudaMemset(work->record_count, 0, sizeof count), error);
}

/* Moves `*next` past the photons that it ran whole. The kernel ends early to have its records fetched, and
 * then goes on. */
static bool run_kernel(const Gpu *gpu, uint64_t *next, uint64_t end, DetectedPhotons *detected,
                       const atomic_bool *cut, TurbidError *error) {
    GpuWork work = gpu->work;
    work.end_photon = end;
    const bool takes_records = detected && work.records;
    if (takes_records) work.record_shape = record_shape(detected, gpu->model->kept_paths);
    TRY(copy_to_gpu(work.next_photon, next, sizeof *next, error));
    for (uint64_t order = GPU_GO_ON; *next < end && order == GPU_GO_ON && !*cut;) {
        TRY(CHECK(STARTS[gpu->model->geometry_index](&gpu->on_device, work, gpu->multiprocessors), error));
        TRY(await_kernel(gpu, cut, &order, error) && order != GPU_GIVE_UP);
        TRY(copy_from_gpu(next, work.next_photon, sizeof *next, error));
        if (!takes_records) continue;
        TRY(fetch_records(&work, detected, error));
        /* Replays add to the batch, so they must wait until fetch_counts has overwritten it. */
        if (!gpu->model->replayed_tallies) detected_offer(detected);
    }
    if (*next > end) *next = end;
    return true;
}

/* The host then never holds a whole tally. */
static bool send_counts(const GpuWork *work, Events *events, TurbidError *error) {
    Batch window;
    bool ok = batch_create(&window, WINDOW_COUNTERS, error);
    for (uint64_t first = 0; ok && first < work->counters; first += WINDOW_COUNTERS) {
        const uint64_t left = work->counters - first, count = left < WINDOW_COUNTERS ? left : WINDOW_COUNTERS;
        ok = copy_from_gpu(window.counts, work->counts + first, count * sizeof(uint64_t), error) &&
             copy_from_gpu(window.carries, work->wraps + first, count * sizeof(uint64_t), error);
        for (uint64_t i = 0; ok && i < count; i++)
            if (batch_value(&window, i)) events_add_any(events, first + i, batch_value(&window, i));
    }
    batch_free(&window);
    return ok;
}

static bool fetch_counts(const Gpu *gpu, Batch *batch, TurbidError *error) {
    const GpuWork *work = &gpu->work;
    const size_t bytes = work->counters * sizeof(uint64_t);
    TRY(CHECK(gpu_start_gathering(*work), error));
    if (batch->events) return send_counts(work, batch->events, error);
    TRY(copy_from_gpu(batch->counts, work->counts, bytes, error));
    TRY(copy_from_gpu(batch->carries, work->wraps, bytes, error));
    nonzero_set(batch->nonzero, (Range){0, work->counters}, true);
    derive_tallies(gpu->model, batch);
    return true;
}

static uint64_t run_on_gpu(const void *context, Range photons, Batch *batch, const atomic_bool *cut) {
    const Gpu *gpu = context;
    TurbidError *error = &batch->failure;
    uint64_t end = photons.first;
    const bool is_ready =
        CHECK(cudaSetDevice(gpu->device), error) && CHECK(cudaMemset(gpu->memory, 0, gpu->work_bytes), error);
    if (!is_ready || !run_kernel(gpu, &end, photons.end, batch->detected, cut, error)) return photons.first;
    if (end > photons.first) fetch_counts(gpu, batch, error);
    return end;
}

static bool choose_device(Gpu *gpu, uint32_t rank_on_node, TurbidError *error) {
    int count = 0, multiprocessors = 0;
    TRY(count_devices(&count, error));
    gpu->device = (int)(rank_on_node % (uint32_t)count);
    TRY(CHECK(cudaSetDevice(gpu->device), error));
    /* Waiting by sleeping leaves the core to a rank on the processor. */
    TRY(CHECK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), error));
    TRY(CHECK(cudaStreamCreateWithFlags(&gpu->orders, cudaStreamNonBlocking), error));
    TRY(CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu->device), error));
    gpu->multiprocessors = (uint32_t)multiprocessors;
    return true;
}

static bool allocate(const Gpu *gpu, void **memory, uint64_t bytes, TurbidError *error) {
    size_t available = 0, total = 0;
    TRY(CHECK(cudaMemGetInfo(&available, &total), error));
    const cudaError_t status = cudaMalloc(memory, bytes);
    if (status != cudaErrorMemoryAllocation) return succeeded(status, "cudaMalloc", error);
    return refuse(error,
                  "the scene needs %" PRIu64
                  " MiB on GPU %d, which has %zu MiB free of %zu; use fewer bins, or another back end",
                  (bytes >> 20) + 1, gpu->device, available >> 20, total >> 20);
}

/* A failure here comes after the last result was checked. */
static void free_on_gpu(void *memory) { (void)cudaFree(memory); }

/* The points of a sweep that share a volume share its copy too. */
static bool load_geometry(Gpu *gpu, TurbidError *error) {
    SharedArena *arrays = gpu->model->geometry_arrays;
    if (!arrays) return true;
    if (!arrays->on_device) {
        arrays->free_on_device = free_on_gpu;
        TRY(allocate(gpu, &arrays->on_device, arrays->arena.bytes, error));
        TRY(copy_to_gpu(arrays->on_device, arrays->arena.data, arrays->arena.bytes, error));
    }
    gpu->on_device.geometry.data = arrays->on_device;
    return true;
}

/* What one block of threads needs of the GPU's memory, in 64-bit words. */
typedef struct {
    uint64_t subtotals, paths, records, banks;
} BlockWords;

/* The most that a record of this model has. */
static uint32_t record_words(const Model *model) {
    const uint32_t lineage = model->windows.keeps_lineages ? LINEAGE_WORDS : 0;
    if (model->keeps_records) return RECORD_PATHS + model->kept_paths + lineage;
    return model->replayed_tallies ? BRIEF_RECORD_WORDS + lineage : 0;
}

/* Twice what a thread's photon may make on average: one for each detector and a few for light that comes
 * back, and many times that where packets split. */
static uint64_t records_per_thread(const Model *model) {
    return 2 * ((uint64_t)model->detector_count + 4) * (model->splits ? 16 : 1);
}

static BlockWords block_words(const Model *model) {
    const uint64_t paths = model->kept_paths > FEW_PATHS ? PATH_VECTORS(model->kept_paths) : 0;
    return (BlockWords){(uint64_t)BLOCK_THREADS * model->subtotals * sizeof(Subtotal) / sizeof(uint64_t),
                        BLOCK_THREADS / 2 * paths,
                        BLOCK_THREADS / 2 * records_per_thread(model) * record_words(model),
                        model->splits ? (uint64_t)BLOCK_THREADS / 2 * model->windows.bank_depth *
                                            BANK_ENTRY_WORDS(model->kept_paths)
                                      : 0};
}

static bool count_blocks(const Gpu *gpu, BlockWords each, uint64_t *blocks, TurbidError *error) {
    size_t available = 0;
    TRY(CHECK(cudaMemGetInfo(&available, &(size_t){0}), error));
    const uint64_t share = available / THREADS_MEMORY_DIVISOR, most = (uint64_t)MOST_THREADS_GIB << 30;
    const uint64_t bytes = (each.subtotals + each.paths + each.records + each.banks) * sizeof(uint64_t);
    const uint64_t within_budget = (share < most ? share : most) / (bytes + 1) + 1;
    const uint64_t at_once = (uint64_t)gpu->multiprocessors * MOST_BLOCKS_EACH;
    *blocks = within_budget < at_once ? within_budget : at_once;
    return true;
}

/* One block of memory holds, in this order: three words, the wraps, the counts, the subtotals, the paths, the
 * records, the banks and the model's arrays. */
static bool load(Gpu *gpu, uint64_t counters, TurbidError *error) {
    const Model *model = gpu->model;
    const uint64_t fitting = COPIES_BYTES / (counters * sizeof(uint64_t)) + 1;
    const uint32_t copies = (uint32_t)(fitting < MOST_COPIES ? fitting : MOST_COPIES);
    const BlockWords each = block_words(model);
    uint64_t blocks = 0;
    TRY(count_blocks(gpu, each, &blocks, error));
    const uint64_t subtotals = 3 + (1 + copies) * counters, paths = subtotals + blocks * each.subtotals,
                   records = paths + blocks * each.paths, banks = records + blocks * each.records,
                   arrays = banks + blocks * each.banks;
    gpu->work_bytes = records * sizeof(uint64_t);
    TRY(allocate(gpu, &gpu->memory, arrays * sizeof(uint64_t) + model->arena.bytes, error));
    uint64_t *memory = gpu->memory;
    gpu->work = (GpuWork){.next_photon = memory,
                          .record_count = memory + 1,
                          .order = memory + 2,
                          .wraps = memory + 3,
                          .counts = memory + 3 + counters,
                          .counters = counters,
                          .copies = copies,
                          .most_blocks = (uint32_t)blocks,
                          .subtotals = memory + subtotals,
                          .paths = each.paths ? (float *)(memory + paths) : NULL,
                          .records = each.records ? (uint32_t *)(memory + records) : NULL,
                          .banks = each.banks ? (uint32_t *)(memory + banks) : NULL,
                          .record_capacity = blocks * BLOCK_THREADS * records_per_thread(model)};
    gpu->on_device.arena.data = (char *)(memory + arrays);
    return copy_to_gpu(gpu->on_device.arena.data, model->arena.data, model->arena.bytes, error);
}

static void detach(Job *job) {
    Gpu *gpu = (Gpu *)job->context;
    job->context = gpu->model;
    if (gpu->memory) free_on_gpu(gpu->memory);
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
    gpu->on_device = *gpu->model;
    return choose_device(gpu, rank_on_node, error) && load_geometry(gpu, error) &&
           load(gpu, job->counters, error);
}
