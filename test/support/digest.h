/* A digest of any sums, which needs no table of their blocks. */
#ifndef TURBID_TEST_DIGEST_H
#define TURBID_TEST_DIGEST_H

#include "base/hash.h"
#include "sums/sums.h"

static inline void sums_digest(const Sums *sums, char digest[DIGEST_SIZE]) {
    CounterSum hash = {0};
    for (uint64_t counter = 0; counter < sums->counters; counter++) {
        const CounterSum sum = sums_at(sums, counter).sum;
        if (!sum.low && !sum.high) continue;
        const XXH128_hash_t own = XXH3_128bits_withSeed(&sum, sizeof sum, counter);
        hash = (CounterSum){hash.low + own.low64, hash.high + own.high64};
    }
    digest_finish(hash, sums->items, digest);
}

#endif
