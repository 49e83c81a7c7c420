/* Adds up the copies of one counter: see gpu_start_gathering. */
#ifndef TURBID_BACKEND_CUDA_GATHER_H
#define TURBID_BACKEND_CUDA_GATHER_H

#include "backend/cuda/work.h"
#include "lanes/lanes.h"

INLINE void gather_counter(const GpuWork *work, uint64_t counter) {
    uint64_t low = 0, high = work->wraps[counter];
    for (uint64_t copy = 0; copy < work->copies; copy++) {
        const uint64_t counts = work->counts[copy * work->counters + counter];
        low += counts;
        high += low < counts;
    }
    work->counts[counter] = low & INT64_MAX;
    work->wraps[counter] = high << 1 | low >> 63;
}

#endif
