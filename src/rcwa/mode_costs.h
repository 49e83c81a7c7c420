/* Whether the folder of modes pays, going by what was measured on entries of about one size. */
#ifndef TURBID_RCWA_MODE_COSTS_H
#define TURBID_RCWA_MODE_COSTS_H

#include <stdbool.h>
#include <stdint.h>

/* One slow read proves little, and a busy disk may recover. */
enum { LEAST_TIMINGS = 3, REQUESTS_PER_TRIAL = 64 };

typedef struct {
    double seconds;
    uint64_t count;
} Timing;

typedef struct {
    Timing solve, read, write;
    uint64_t requests; /* that memory could not serve, this one included */
} ModeCosts;

/* Falls at once and rises slowly, since a busy machine only ever adds time. */
static inline void timing_add(Timing *timing, double seconds) {
    const bool rises = timing->count++ && seconds > timing->seconds;
    timing->seconds = rises ? timing->seconds + (seconds - timing->seconds) / 4 : seconds;
}

/* Whether to use the folder just to time it. So a run reads a warm folder from its first request. */
static inline bool is_trial(const ModeCosts *costs) {
    return costs->read.count < LEAST_TIMINGS || costs->requests % REQUESTS_PER_TRIAL == 0;
}

static inline bool worth_reading(const ModeCosts *costs) {
    return is_trial(costs) || costs->read.seconds < costs->solve.seconds;
}

/* An entry must pay for itself the first time that it is read. */
static inline bool worth_writing(const ModeCosts *costs) {
    return is_trial(costs) || costs->write.seconds + costs->read.seconds < costs->solve.seconds;
}

#endif
