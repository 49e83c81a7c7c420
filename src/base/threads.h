/* How many threads share a pass over a result's sums. */
#ifndef TURBID_BASE_THREADS_H
#define TURBID_BASE_THREADS_H

#include "base/range.h"

#include <omp.h>

/* More would only wait for the one that writes the file. */
enum { MOST_WRITING_THREADS = 16 };

/* At least 1. A merged result may name more threads than this machine has. */
static inline uint32_t writing_threads(uint64_t wanted) {
    if (wanted <= 1) return 1;
    const uint32_t cores = (uint32_t)omp_get_num_procs(),
                   most = cores < MOST_WRITING_THREADS ? cores : MOST_WRITING_THREADS;
    return wanted < most ? (uint32_t)wanted : most;
}

static inline Range thread_share(Range whole, uint32_t thread, uint32_t threads) {
    return (Range){whole.first + range_size(whole) * thread / threads,
                   whole.first + range_size(whole) * (thread + 1) / threads};
}

#endif
