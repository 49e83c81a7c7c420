/* What the host and the GPU's kernels both know. It compiles as C and as CUDA. */
#ifndef TURBID_BACKEND_CUDA_WORK_H
#define TURBID_BACKEND_CUDA_WORK_H

#include "backend/common/record.h"
#include "transport/model.h"

#include <cuda_runtime_api.h>

enum { BLOCK_THREADS = 128 };
/* Threads park their packets after so many cycles of the GPU's clock, which is 45 ms at 1.5 GHz. A display's
 * watchdog ends a kernel after 2 s. */
enum { LAUNCH_CYCLES = 1 << 26 };
/* The room for a parked packet, before its scores in regions of interest and its paths. */
enum { PARKED_PACKET_WORDS = 58 };

/* All that the host reads after a launch. */
typedef struct {
    uint64_t next_photon;  /* may pass the end */
    uint64_t record_count; /* may pass the capacity */
    uint64_t has_parked;   /* some packet waits for the next launch */
} GpuProgress;

/* The counters of the batch that is running. Blocks of threads share out several copies of the counts, so
 * that they seldom queue for the bright bins. A counter's value is the sum of its counts, plus its `wraps`
 * times 2^64. */
typedef struct {
    uint64_t *counts, *wraps;
    uint64_t counters;
    uint32_t copies;
} GpuBatch;

/* Photons to run and what they need, all in the GPU's memory. */
typedef struct {
    GpuProgress *progress;
    uint64_t end_photon;
    GpuBatch batch;
    uint32_t most_blocks; /* the next four have a share for each of their threads */
    void *subtotals;      /* the model's count of them */
    uint64_t *parked;     /* `parked_words` */
    float *paths;         /* if the model keeps more than FEW_PATHS; else NULL */
    uint32_t *banks;      /* if packets split; else NULL */
    uint32_t parked_words;
    uint32_t *records;        /* of detected photons */
    RecordShape record_shape; /* none are made where it has no words */
    uint64_t record_capacity;
} GpuWork;

/* What a block of BLOCK_COUNTERS holds in the end. */
typedef enum { GPU_HAS_COUNTS, GPU_HAS_CARRIES, GPU_MARKS } GpuMark;

/* The sums of a task's batches. FOLD_FINISH makes the three arrays a Batch's counts, carries and scatter. */
typedef struct {
    uint64_t *low, *high;
    double *squares;
    uint8_t *marks[GPU_MARKS];
} GpuSums;

typedef enum {
    FOLD_DERIVE, /* adds a tally's counters to those that are sums of them, in the batch */
    FOLD_BATCH,  /* moves the batch into the sums */
    FOLD_FINISH
} FoldStage;

/* One pass over counters, with a thread for each. */
typedef struct {
    FoldStage stage;
    uint64_t threads;
    double per_photon; /* 1 / the photons of the batch, or at the finish those of the task */
    uint32_t tally;    /* to derive from */
    GpuBatch batch;
    GpuSums sums;
} GpuFold;

#ifdef __cplusplus
extern "C" {
#endif
/* These only start their kernel. The model's arrays are in the GPU's memory. */
typedef cudaError_t GpuStart(const Model *model, GpuWork work, uint32_t multiprocessors);
#define DECLARE_START(name) GpuStart gpu_start_##name;
EACH_GEOMETRY(DECLARE_START)
#undef DECLARE_START
cudaError_t gpu_start_folding(const Model *model, GpuFold fold);
#ifdef __cplusplus
}
#endif

#endif
