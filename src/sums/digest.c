/* Blocks are hashed one by one and their hashes added, so that those with nothing in them cost nothing. */
#include "sums/sums.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>

void digest_add_block(CounterSum *hash, uint64_t block, const StoredSum *values, uint64_t count) {
    CounterSum exact[BLOCK_COUNTERS];
    uint64_t bits = 0;
    for (uint64_t i = 0; i < count; i++) {
        exact[i] = values[i].sum;
        bits |= exact[i].low | exact[i].high;
    }
    if (!bits) return;
    const XXH128_hash_t own = XXH3_128bits_withSeed(exact, count * sizeof *exact, block);
    hash->low += own.low64;
    hash->high += own.high64;
}

void digest_finish(CounterSum hash, uint64_t items, char digest[DIGEST_SIZE]) {
    const XXH128_hash_t whole = XXH3_128bits_withSeed(&hash, sizeof hash, items);
    snprintf(digest, DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, whole.high64, whole.low64);
}

void sums_digest(const Sums *sums, char digest[DIGEST_SIZE]) {
    CounterSum hash = {0};
    for (uint64_t first = 0; first < sums->counters; first += BLOCK_COUNTERS) {
        const uint64_t count =
            sums->counters - first < BLOCK_COUNTERS ? sums->counters - first : BLOCK_COUNTERS;
        if (!may_be_nonzero(sums->nonzero, first) && !may_be_nonzero(sums->nonzero, first + count - 1))
            continue;
        StoredSum values[BLOCK_COUNTERS];
        for (uint64_t i = 0; i < count; i++) values[i] = sums_at(sums, first + i);
        digest_add_block(&hash, first / BLOCK_COUNTERS, values, count);
    }
    digest_finish(hash, sums->items, digest);
}
