/* Chooses a GPU, and lays out a model and its counters in its memory. */
#include "backend/cuda/device.h"

#include "backend/cuda/gpu.h"
#include "lanes/lanes.h"
#include "tally/detected.h"
#include "transport/bank.h"
#include "transport/history.h"

#include <inttypes.h>
#include <stdlib.h>

/* A task takes seconds, so that the host's work on its sums is small beside it. Records number the photons of
 * one in 32 bits. */
enum { LEAST_TASK_PHOTONS = 1 << 28, TASK_PHOTONS_PER_COUNTER = 1024 };
#define MOST_TASK_PHOTONS (UINT64_C(1) << 31)
/* No GPU runs more blocks on a multiprocessor. */
enum { MOST_BLOCKS_EACH = 2048 / BLOCK_THREADS };
/* Fewer threads run where their subtotals and paths would take more than this part of the free memory. The
 * limit keeps the subtotals' numbers within 32 bits. */
enum { THREADS_MEMORY_DIVISOR = 8, MOST_THREADS_GIB = 16 };
/* All copies of the counts should fit in the GPU's second-level cache. */
enum { MOST_COPIES = 64, COPIES_BYTES = 16 << 20 };

static bool count_devices(int *count, TurbidError *error) {
    const cudaError_t status = cudaGetDeviceCount(count);
    if (status == cudaSuccess && *count > 0) return true;
    return refuse(error, "the cuda back end finds no GPU to use: %s",
                  status == cudaErrorInsufficientDriver
                      ? "NVIDIA's driver is missing, or too old for this build"
                      : cudaGetErrorString(status ? status : cudaErrorNoDevice));
}

bool gpu_is_present(TurbidError *error) { return count_devices(&(int){0}, error); }

static bool choose_device(Gpu *gpu, uint32_t rank_on_node, TurbidError *error) {
    int count = 0, multiprocessors = 0;
    TRY(count_devices(&count, error));
    gpu->device = (int)(rank_on_node % (uint32_t)count);
    TRY(CHECK(cudaSetDevice(gpu->device), error));
    /* Waiting by sleeping leaves the core to a rank on the processor. */
    TRY(CHECK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), error));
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
    uint64_t subtotals, parked, paths, records, banks;
} BlockWords;

/* The most that a record of this model has. */
static uint32_t record_words(const Model *model) {
    const uint32_t lineage = model->windows.keeps_lineages ? LINEAGE_WORDS : 0;
    if (model->keeps_records)
        return RECORD_PATHS + (uint32_t)PATH_WORDS(model->kept_paths) + model->kept_paths.stokes + lineage;
    return model->replayed_tallies ? BRIEF_RECORD_WORDS + lineage : 0;
}

/* Twice what a thread's photon may make on average: one for each detector and a few for light that comes
 * back, and many times that where packets split. */
static uint64_t records_per_thread(const Model *model) {
    return 2 * ((uint64_t)model->detector_count + 4) * (model->splits ? 16 : 1);
}

static uint32_t parked_words(const Model *model) {
    const size_t paths = PATH_VECTORS(model->kept_paths);
    return PARKED_PACKET_WORDS + model->path_rois + (paths > FEW_PATHS ? 0 : (uint32_t)(paths + 1) / 2);
}

static BlockWords block_words(const Model *model) {
    const uint64_t vectors = PATH_VECTORS(model->kept_paths), paths = vectors > FEW_PATHS ? vectors : 0;
    return (BlockWords){(uint64_t)BLOCK_THREADS * model->subtotals * sizeof(Subtotal) / sizeof(uint64_t),
                        (uint64_t)BLOCK_THREADS * parked_words(model), BLOCK_THREADS / 2 * paths,
                        BLOCK_THREADS / 2 * records_per_thread(model) * record_words(model),
                        model->splits ? (uint64_t)BLOCK_THREADS / 2 * model->windows.bank_depth *
                                            BANK_ENTRY_WORDS(model->kept_paths)
                                      : 0};
}

static bool count_blocks(const Gpu *gpu, BlockWords each, uint64_t *blocks, TurbidError *error) {
    size_t available = 0;
    TRY(CHECK(cudaMemGetInfo(&available, &(size_t){0}), error));
    const uint64_t share = available / THREADS_MEMORY_DIVISOR, most = (uint64_t)MOST_THREADS_GIB << 30;
    const uint64_t bytes =
        (each.subtotals + each.parked + each.paths + each.records + each.banks) * sizeof(uint64_t);
    const uint64_t within_budget = (share < most ? share : most) / (bytes + 1) + 1;
    const uint64_t at_once = (uint64_t)gpu->multiprocessors * MOST_BLOCKS_EACH;
    *blocks = within_budget < at_once ? within_budget : at_once;
    return true;
}

/* Hands out one block of memory, in 64-bit words. Without the memory it only counts them. */
typedef struct {
    uint64_t *memory, used;
} Carver;

static void *carve(Carver *carver, uint64_t words) {
    carver->used += words;
    return carver->memory && words ? carver->memory + carver->used - words : NULL;
}

/* Returns the bytes that it takes. */
static uint64_t lay_out(Gpu *gpu, BlockWords each) {
    GpuWork *work = &gpu->work;
    const uint64_t counters = work->batch.counters, blocks = work->most_blocks, marks = blocks_for(counters);
    Carver carver = {gpu->memory, 0};
    work->progress = carve(&carver, sizeof(GpuProgress) / sizeof(uint64_t));
    work->batch.counts = carve(&carver, work->batch.copies * counters);
    work->batch.wraps = carve(&carver, counters);
    gpu->sums.low = carve(&carver, counters);
    gpu->sums.high = carve(&carver, counters);
    gpu->sums.squares = carve(&carver, counters);
    uint8_t *all_marks = carve(&carver, GPU_MARKS * marks / sizeof(uint64_t) + 1);
    for (size_t i = 0; all_marks && i < GPU_MARKS; i++) gpu->sums.marks[i] = all_marks + i * marks;
    work->subtotals = carve(&carver, blocks * each.subtotals);
    work->parked = carve(&carver, blocks * each.parked);
    work->paths = carve(&carver, blocks * each.paths);
    gpu->work_bytes = carver.used * sizeof(uint64_t);
    work->records = carve(&carver, blocks * each.records);
    work->banks = carve(&carver, blocks * each.banks);
    gpu->on_device.arena.data = carve(&carver, gpu->model->arena.bytes / sizeof(uint64_t) + 1);
    return carver.used * sizeof(uint64_t);
}

static bool load(Gpu *gpu, uint64_t counters, TurbidError *error) {
    const Model *model = gpu->model;
    const uint64_t fitting = COPIES_BYTES / (counters * sizeof(uint64_t)) + 1;
    const BlockWords each = block_words(model);
    uint64_t blocks = 0;
    TRY(count_blocks(gpu, each, &blocks, error));
    gpu->work = (GpuWork){
        .batch = {.counters = counters, .copies = (uint32_t)(fitting < MOST_COPIES ? fitting : MOST_COPIES)},
        .most_blocks = (uint32_t)blocks,
        .parked_words = parked_words(model),
        .record_capacity = blocks * BLOCK_THREADS * records_per_thread(model)};
    TRY(allocate(gpu, &gpu->memory, lay_out(gpu, each), error));
    lay_out(gpu, each);
    return copy_to_gpu(gpu->on_device.arena.data, model->arena.data, model->arena.bytes, error);
}

static void detach(Job *job) {
    Gpu *gpu = (Gpu *)job->context;
    job->context = gpu->model;
    if (gpu->memory) free_on_gpu(gpu->memory);
    free(gpu);
}

bool gpu_attach(Job *job, uint32_t rank_on_node, TurbidError *error) {
    Gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) return fail(error, "out of memory");
    gpu->model = job->context;
    job->context = gpu;
    job->run = gpu_run_task;
    job->detach = detach;
    const uint64_t photons = LEAST_TASK_PHOTONS + TASK_PHOTONS_PER_COUNTER * job->counters;
    job->chunk_size = photons < MOST_TASK_PHOTONS ? photons : MOST_TASK_PHOTONS;
    gpu->on_device = *gpu->model;
    return choose_device(gpu, rank_on_node, error) && load_geometry(gpu, error) &&
           load(gpu, job->counters, error);
}
