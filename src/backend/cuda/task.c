/* Runs a task on a GPU: its batches one after another, each in short launches. The GPU folds them, and only
 * the task's sums come to the host. */
#include "backend/common/derive.h"
#include "backend/common/derived.h"
#include "backend/common/grace.h"
#include "backend/cuda/gpu.h"
#include "parallel/engine/schedule.h"

#include <stdlib.h>

typedef struct {
    const Gpu *gpu;
    Batch *batch;
    GpuWork work;
    GpuProgress progress;
    const atomic_bool *cut;
    bool was_cut; /* a cut may be taken back before the launch ends */
    bool gives_up;
    GracePeriod grace;
} GpuTask;

static uint64_t least(uint64_t one, uint64_t other) { return one < other ? one : other; }

static void look_for_cut(GpuTask *task) {
    const bool is_cut = *task->cut;
    if (!is_cut) task->grace = (GracePeriod){0};
    task->was_cut |= is_cut;
    task->gives_up |= is_cut && grace_has_ended(&task->grace);
}

static bool launch(GpuTask *task, TurbidError *error) {
#define START_ENTRY(name) gpu_start_##name,
    static GpuStart *const starts[] = {EACH_GEOMETRY(START_ENTRY)};
    const Gpu *gpu = task->gpu;
    task->progress.record_count = task->progress.has_parked = 0;
    TRY(copy_to_gpu(task->work.progress, &task->progress, sizeof task->progress, error));
    TRY(CHECK(starts[gpu->model->geometry_index](&gpu->on_device, task->work, gpu->multiprocessors), error));
    cudaError_t status = cudaSuccess;
    do {
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
        look_for_cut(task);
    } while ((status = cudaStreamQuery(NULL)) == cudaErrorNotReady);
    TRY(succeeded(status, "the transport kernel", error));
    TRY(copy_from_gpu(&task->progress, task->work.progress, sizeof task->progress, error));
    task->progress.next_photon = least(task->progress.next_photon, task->work.end_photon);
    return true;
}

/* Moves a launch's records from the GPU to the list. */
static bool fetch_records(const GpuTask *task, TurbidError *error) {
    const GpuWork *work = &task->work;
    DetectedPhotons *detected = task->batch->detected;
    if (task->progress.record_count > work->record_capacity)
        return fail(error, "detectors detect the same photons too often for a GPU to keep their records; use "
                           "another back end");
    const uint64_t count = task->progress.record_count * RECORD_SIZE(work->record_shape);
    if (!count) return true;
    uint32_t *words = detected_add(detected, count);
    if (words) TRY(copy_from_gpu(words, work->records, count * sizeof *words, error));
    /* Replays add to the batch, so they must wait until fetch_sums has overwritten it. */
    if (!task->gpu->model->replayed_tallies) detected_offer(detected);
    return true;
}

/* Runs on from `next_photon`. Unless it gives up, the photons before that are then whole. */
static bool run_batch(GpuTask *task, uint64_t end, TurbidError *error) {
    const GpuProgress *progress = &task->progress;
    task->work.end_photon = end;
    while (progress->next_photon < task->work.end_photon || progress->has_parked) {
        if (task->gives_up) return true;
        TRY(launch(task, error) && fetch_records(task, error));
        if (task->was_cut) task->work.end_photon = progress->next_photon;
    }
    return true;
}

static bool start_fold(const Gpu *gpu, GpuFold fold, TurbidError *error) {
    fold.batch = gpu->work.batch;
    fold.sums = gpu->sums;
    return CHECK(gpu_start_folding(&gpu->on_device, fold), error);
}

/* A tally's parent comes before it. Events are derived as they are sent. */
static bool fold_batch(const GpuTask *task, uint64_t photons, TurbidError *error) {
    const Gpu *gpu = task->gpu;
    const Model *model = gpu->model;
    for (uint32_t i = 0; !task->batch->events && i < model->tally_count; i++) {
        const TallyModel *tally = MODEL_ARRAY(model, TallyModel, tallies) + i;
        const uint64_t counters = tally->cells * TALLY_WIDTH(tally) * (1 + model->perturbation_count);
        if (tally->has_overflow && tally->axis_count)
            TRY(start_fold(gpu, (GpuFold){FOLD_DERIVE, counters, .tally = i}, error));
    }
    return start_fold(gpu, (GpuFold){FOLD_BATCH, gpu->work.batch.counters, .per_photon = 1 / (double)photons},
                      error);
}

/* Copies 64-bit words of the counters in marked blocks. `to` starts at the first of `counters`. */
static bool fetch_marked(void *to, const void *from, NonzeroMap marks, Range counters, TurbidError *error) {
    EACH_NONZERO_RUN(run, marks, counters.first, counters.end) {
        TRY(copy_from_gpu((uint64_t *)to + (run.first - counters.first), (const uint64_t *)from + run.first,
                          range_size(run) * sizeof(uint64_t), error));
    }
    return true;
}

static bool fetch_counts(const Gpu *gpu, const NonzeroMap marks[GPU_MARKS], Range counters, Batch *batch,
                         TurbidError *error) {
    return fetch_marked(batch->counts, gpu->sums.low, marks[GPU_HAS_COUNTS], counters, error) &&
           fetch_marked(batch->carries, gpu->sums.high, marks[GPU_HAS_CARRIES], counters, error);
}

/* The host then never holds a whole tally. */
static bool send_counts(const Gpu *gpu, const NonzeroMap marks[GPU_MARKS], Events *events,
                        TurbidError *error) {
    Batch window;
    bool ok = batch_create(&window, WINDOW_COUNTERS, error);
    EACH_NONZERO_RUN(run, marks[GPU_HAS_COUNTS], 0, gpu->work.batch.counters) {
        for (uint64_t first = run.first; ok && first < run.end; first += WINDOW_COUNTERS) {
            const uint64_t count = least(run.end - first, WINDOW_COUNTERS);
            ok = fetch_counts(gpu, marks, (Range){first, first + count}, &window, error);
            for (uint64_t i = 0; ok && i < count; i++) {
                if (batch_value(&window, i)) events_add_any(events, first + i, batch_value(&window, i));
                window.carries[i] = 0;
            }
        }
    }
    batch_free(&window);
    return ok;
}

static bool fill_batch(const Gpu *gpu, const NonzeroMap marks[GPU_MARKS], Batch *batch, TurbidError *error) {
    const Range all = {0, gpu->work.batch.counters};
    EACH_NONZERO_RUN(run, marks[GPU_HAS_COUNTS], 0, all.end) nonzero_set(batch->nonzero, run, true);
    TRY(fetch_counts(gpu, marks, all, batch, error));
    complete_balances(gpu->model, batch);
    return batch->pieces == 1 ||
           (batch_add_scatter(batch, error) &&
            fetch_marked(batch->scatter, gpu->sums.squares, marks[GPU_HAS_COUNTS], all, error));
}

/* Only the blocks of counters that light has reached are copied. */
static bool fetch_sums(const Gpu *gpu, uint64_t photons, Batch *batch, TurbidError *error) {
    const uint64_t counters = gpu->work.batch.counters, blocks = blocks_for(counters);
    TRY(start_fold(gpu, (GpuFold){FOLD_FINISH, counters, .per_photon = 1 / (double)photons}, error));
    uint8_t *bytes = malloc(GPU_MARKS * blocks);
    if (!bytes) return fail(error, "out of memory");
    const NonzeroMap marks[GPU_MARKS] = {{bytes, 0}, {bytes + blocks, 0}};
    const bool ok = copy_from_gpu(bytes, gpu->sums.marks[0], GPU_MARKS * blocks, error) &&
                    (batch->events ? send_counts(gpu, marks, batch->events, error)
                                   : fill_batch(gpu, marks, batch, error));
    free(bytes);
    return ok;
}

/* Moves `*end` past the batches that it has folded. */
static bool run_batches(GpuTask *task, Range photons, uint64_t *end, TurbidError *error) {
    Batch *batch = task->batch;
    const uint32_t wanted = batch->pieces ? batch->pieces : 1;
    for (batch->pieces = 0; batch->pieces < wanted && !task->was_cut; batch->pieces++) {
        TRY(run_batch(task, portion(photons, batch->pieces, wanted).end, error));
        if (task->progress.has_parked || task->progress.next_photon == *end) {
            /* It gave up. The batches before stand, unless the records of this one are among theirs. */
            if (task->work.record_shape.words) *end = photons.first;
            return true;
        }
        TRY(fold_batch(task, task->progress.next_photon - *end, error));
        *end = task->progress.next_photon;
    }
    return true;
}

uint64_t gpu_run_task(const void *context, Range photons, Batch *batch, const atomic_bool *cut) {
    const Gpu *gpu = context;
    TurbidError *error = &batch->failure;
    GpuTask task = {gpu, batch, gpu->work, {.next_photon = photons.first}, cut, .was_cut = *cut};
    if (batch->detected && gpu->work.records)
        task.work.record_shape = record_shape(batch->detected, gpu->model->kept_paths);
    uint64_t end = photons.first;
    const bool has_run = CHECK(cudaSetDevice(gpu->device), error) &&
                         CHECK(cudaMemset(gpu->memory, 0, gpu->work_bytes), error) &&
                         run_batches(&task, photons, &end, error) &&
                         (end == photons.first || fetch_sums(gpu, end - photons.first, batch, error));
    return has_run ? end : photons.first;
}
