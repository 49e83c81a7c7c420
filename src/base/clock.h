/* The monotonic clock, in seconds. */
#ifndef TURBID_BASE_CLOCK_H
#define TURBID_BASE_CLOCK_H

#include <time.h>

/* Seconds from an arbitrary start; never set back. */
static inline double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A reading of clock_seconds, as CLOCK_MONOTONIC counts it. */
static inline struct timespec clock_time(double seconds) {
    const time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

#endif
